"""Ending everything that a run started, however it detached itself."""

import contextlib
import time

import psutil

MARK = "SEGUE_RUN_FOLDER"
"""In the environment of the host and of all that it starts. Unlike a pid, it is not reused."""

_GRACE = 3.0


def of_run(folder: str) -> list[psutil.Process]:
    me = psutil.Process()
    spared = {me.pid, *(parent.pid for parent in me.parents())}
    found: dict[int, psutil.Process] = {}
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.pid not in spared and process.environ().get(MARK) == folder:
                found |= {p.pid: p for p in (process, *process.children(recursive=True))}
    return list(found.values())


def end_all(folder: str) -> None:
    """TERM, then KILL, until nothing is left."""
    for attempt in range(4):
        if not (found := of_run(folder)):
            return
        end(found, gently=attempt == 0)


def end(processes: list[psutil.Process], *, gently: bool = True) -> None:
    kill = psutil.Process.kill
    for stop in (psutil.Process.terminate, kill) if gently else (kill,):
        for process in processes:
            with contextlib.suppress(psutil.Error):
                stop(process)
        deadline = time.monotonic() + _GRACE
        while (processes := list(filter(is_alive, processes))) and time.monotonic() < deadline:
            time.sleep(0.01)


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
