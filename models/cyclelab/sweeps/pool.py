"""Workers on this machine."""

import os
from collections import deque
from collections.abc import Container, Iterable, Iterator
from multiprocessing.connection import wait

from cyclelab.errors import InputError
from cyclelab.sweeps.records import Row
from cyclelab.sweeps.tasks import Answer, AnyJob, Task
from cyclelab.sweeps.worker import Worker

MAX_WORKERS = 256


def processors() -> int:
    """Those that this process may use, which under Slurm or `taskset` are not all."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Starts workers as they are needed, and keeps them until it is closed."""

    def __init__(self, size: int | None) -> None:
        self.size = min(processors(), MAX_WORKERS) if size is None else size
        if not 1 <= self.size <= MAX_WORKERS:
            raise InputError(f"--jobs must be from 1 to {MAX_WORKERS}, not {size}")
        self._workers: list[Worker] = []

    def close(self) -> None:
        for worker in self._workers:  # all are told first, so that they stop together
            worker.dismiss()
        for worker in self._workers:
            worker.close()

    def run(
        self, task: Task[AnyJob, Answer], jobs: Iterable[AnyJob]
    ) -> Iterator[tuple[AnyJob, Answer | Row]]:
        """Each job with its answer, as they finish."""
        waiting = deque(jobs)
        busy: dict[Worker, AnyJob] = {}
        while waiting or busy:
            while waiting and len(busy) < self.size:
                worker = self._free_worker(busy)
                busy[worker] = waiting.popleft()
                worker.send(task, busy[worker])
            ready = wait([worker.connection for worker in busy])
            for worker in [each for each in busy if each.connection in ready]:
                yield busy.pop(worker), worker.receive()

    def _free_worker(self, busy: Container[Worker]) -> Worker:
        for worker in [each for each in self._workers if each not in busy]:
            if worker.is_alive:
                return worker
            worker.close()
            self._workers.remove(worker)
        self._workers.append(Worker())
        return self._workers[-1]
