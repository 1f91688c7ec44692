"""Run a lesson's cells in a Jupyter kernel of this same Python, in a scratch folder."""

import os
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cyclelab.course.editions import notebook_text
from cyclelab.course.sources import Cell, Lesson
from cyclelab.errors import InputError

# The packages of the extra `lessons`, by name: that needs neither a clone nor the wheel's file.
INSTALL = shlex.join(
    [sys.executable, "-m", "pip", "install", "jupyterlab", "ipykernel", "nbclient"]
)
CELL_SECONDS = 600
# A run makes many small objects that all stay alive, so the collector should seldom look at them.
_START = "--IPKernelApp.exec_lines=import gc; gc.set_threshold(200_000)"

Outputs = dict[Cell, list[dict[str, Any]]]


def require_jupyter() -> None:
    if not (find_spec("nbclient") and find_spec("ipykernel")):
        raise InputError(
            f"--html runs the lessons, which needs Jupyter. Install it with: {INSTALL}"
        )


def execute(lesson: Lesson, cells: list[Cell]) -> Outputs:
    """What each code cell showed. A cell that raises is an error."""
    import nbformat
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

    code = [cell for cell in cells if cell.kind != "markdown"]
    notebook = nbformat.reads(notebook_text(code), as_version=4)
    with TemporaryDirectory() as folder:
        # With no folders to search, the kernel is this Python's own. It opens no network port.
        manager = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport="ipc",
            ip=str(Path(folder, "kernel")),
        )
        client = NotebookClient(
            notebook,
            km=manager,
            timeout=CELL_SECONDS,
            shutdown_kernel="immediate",
            extra_arguments=[_START],
        )
        environment, place = os.environ | {"IPYTHONDIR": folder}, str(lesson.path)
        try:
            # Cell by cell, because `client.execute` takes over Ctrl-C and ends in a traceback.
            with client.setup_kernel(cwd=folder, env=environment, cleanup_kc=True):
                for number, cell in enumerate(code):
                    place = f"{lesson.path}:{cell.line}"
                    client.execute_cell(notebook.cells[number], number)
        except CellExecutionError as error:
            cause = f"this cell failed with {error.ename}: {error.evalue}"
            raise InputError(cause, place) from None
        except (CellTimeoutError, DeadKernelError):
            cause = f"the kernel died in this cell, or took over {CELL_SECONDS} s"
            raise InputError(cause, place) from None
        except RuntimeError as error:
            raise InputError(f"cannot start a Jupyter kernel: {error}", lesson.path) from None
    return {cell: ran.outputs for cell, ran in zip(code, notebook.cells, strict=True)}
