"""A process that does one task at a time: `Worker` is the parent's end, and `serve` the child's.

It is a fresh Python that imports only cyclelab. `multiprocessing` would either fork a process
that has threads, or run the user's script again, which needs a `__main__` guard.
"""

import gc
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

from cyclelab.errors import InputError
from cyclelab.sweeps.records import Job, Row
from cyclelab.sweeps.tasks import Task, attempt

_GRACE = 1.0  # seconds for a worker to stop the tools that it has started
_PROGRAM = "from cyclelab.sweeps.worker import serve; serve()"


class Worker:
    job: Job  # the last one that it was given

    def __init__(self) -> None:
        try:
            with ExitStack() as opened:
                self._messages = opened.enter_context(tempfile.TemporaryFile())
                self.connection, theirs = Pipe()
                opened.enter_context(self.connection)
                with theirs:
                    self._process = subprocess.Popen(
                        [sys.executable, "-P", "-c", _PROGRAM, str(theirs.fileno())],
                        stdin=subprocess.PIPE,
                        stdout=self._messages,
                        stderr=self._messages,
                        pass_fds=[theirs.fileno()],
                        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                        start_new_session=True,  # Ctrl-C is for the parent
                    )
                self._opened = opened.pop_all()
        except OSError as error:
            raise InputError(f"cannot start a worker: {error.strerror}; lower --jobs") from None

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send(self, task: Task[Any, Any], job: Job) -> None:
        self.job = job
        with suppress(OSError):  # it has died, and `receive` will say so
            self.connection.send((task, job))

    def receive(self) -> Any:
        """The task's answer, or a failed row."""
        try:
            return self.connection.recv()
        except (EOFError, OSError):
            return Row(*self.job.point, "error", reason=f"its worker died ({self._ending()})")

    def _ending(self) -> str:
        status = self._process.wait()
        if status == -signal.SIGKILL:
            return "killed; if memory ran out, lower --jobs"
        if status < 0:
            return str(signal.strsignal(-status)).lower()
        self._messages.seek(0)
        said = self._messages.read().decode(errors="replace").strip().splitlines()
        return said[-1] if said else f"exit status {status}"

    def dismiss(self) -> None:
        """Tell it to stop, without waiting."""
        assert self._process.stdin
        self._process.stdin.close()

    def close(self) -> None:
        self.dismiss()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2 * _GRACE)
        self._process.kill()
        self._process.wait()
        self._opened.close()


def serve() -> None:
    gc.set_threshold(200_000)  # a run makes many small objects that all stay alive
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # stops tools too
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    connection = Connection(int(sys.argv[1]))
    while True:
        task, job = connection.recv()
        connection.send(attempt(task, job))
        gc.collect(1)  # what the job left; searching the caches too would double a sweep's time


def _stop_with_parent() -> None:
    """Standard input ends when the parent closes it, and also if the parent is killed."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE)  # an emulator does not look at signals
    os._exit(1)
