"""Runs a notebook through papermill, on the calling interpreter."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning.local_provisioner import LocalProvisioner
from papermill.iorw import load_notebook_node
from papermill.parameterize import parameterize_notebook

from agentlab.core.errors import AgentlabError, Cancelled, InputError
from agentlab.core.files import read_json
from agentlab.report.blocks import BATCH_VARIABLE

# Cells with this tag are for someone who has the notebook open. A report leaves them out.
NOTEBOOK_ONLY = "notebook-only"
# A socket's path holds about 100 bytes.
_LONGEST_TEMP = 60

# traitlets looks up classes by name as it makes its first objects, and fails if two threads do.
AsyncKernelManager()
LocalProvisioner()


class NotebookFailed(AgentlabError):
    """A cell raised, or the kernel died.

    Attributes:
        traceback: What the kernel said, if anything.
    """

    def __init__(self, message: str, traceback: str = "") -> None:
        super().__init__(message)
        self.traceback = traceback


class _CallersSpec(KernelSpecManager):
    """Answers every kernel name with this interpreter, and gives it some `variables`."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        super().__init__()
        self._variables = variables

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        # A kernel is interrupted as it is shut down, and would now and then log that as an error.
        argv.append("--IPKernelApp.log_level=CRITICAL")
        env = {BATCH_VARIABLE: "1", "MPLBACKEND": "module://matplotlib_inline.backend_inline"}
        return KernelSpec(
            argv=argv, env=env | dict(self._variables), language="python", display_name="agentlab"
        )


def read_notebook(path: Path) -> Any:
    """Read the cells that make a report, without any outputs that they were saved with."""
    data = read_json(path)
    try:
        notebook = nbformat.reads(json.dumps(data), as_version=4)
        notebook.cells = [
            cell for cell in notebook.cells if NOTEBOOK_ONLY not in cell.metadata.get("tags", ())
        ]
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs = []
    except (AttributeError, KeyError, TypeError, ValueError, nbformat.ValidationError):
        raise InputError(f"{path} is not a Jupyter notebook.") from None
    return notebook


def execute(
    notebook: Any,
    values: Mapping[str, Any],
    cwd: Path,
    cancel: threading.Event,
    variables: Mapping[str, str] | None = None,
) -> Any:
    """Give a copy of a notebook with its outputs. Setting `cancel` interrupts the kernel."""
    language = {"kernel_name": "python3", "language": "python"}
    notebook = load_notebook_node(notebook)
    if values:
        # Given to execute_notebook, they would meet its own reading of the cell, which misses some.
        notebook = parameterize_notebook(notebook, dict(values), **language)
    done = threading.Event()

    class Manager(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # Sockets in a private folder: no port is opened, and parallel kernels can't collide.
            private = {"transport": "ipc", "ip": f"{sockets}/kernel"}
            spec = _CallersSpec(variables or {})
            super().__init__(kernel_spec_manager=spec, **private, **options)
            threading.Thread(target=_pass_on, args=(cancel, done, self), daemon=True).start()

    def stop_if_cancelled(**_: Any) -> None:
        if cancel.is_set():
            raise Cancelled

    short = len(os.fsencode(tempfile.gettempdir())) < _LONGEST_TEMP
    with tempfile.TemporaryDirectory(prefix="agentlab-", dir=None if short else "/tmp") as sockets:
        try:
            return papermill.execute_notebook(
                notebook,
                None,
                progress_bar=False,
                kernel_manager_class=Manager,
                on_cell_start=stop_if_cancelled,
                resources={"metadata": {"path": str(cwd)}},
                store_widget_state=False,
                start_timeout=300,
                **language,
            )
        except papermill.PapermillExecutionError as error:
            kind = "" if error.ename in ("InputError", "RunStopped") else f"{error.ename}: "
            raise NotebookFailed(f"{kind}{error.evalue}", "\n".join(error.traceback)) from None
        except RuntimeError as error:
            raise NotebookFailed(f"The kernel stopped: {error}") from None
        finally:
            done.set()
            stop_if_cancelled()


def _pass_on(cancel: threading.Event, done: threading.Event, manager: AsyncKernelManager) -> None:
    """Interrupt the kernel, which has a session of its own and so does not get a Ctrl-C."""
    while not done.wait(0.2):
        if cancel.is_set() and (pid := getattr(manager.provisioner, "pid", None)):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGINT)
            return
