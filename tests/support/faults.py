"""Ways to hurt a process: kill it at a chosen moment, fill its disk, or take away its rights."""

import ctypes
import itertools
import os
import resource
import signal
import sqlite3
import sys

_CAP_DAC_OVERRIDE, _PR_CAPBSET_DROP = 1, 24


def in_child(work):
    """The wait status of a fork that does `work`."""
    if not (pid := os.fork()):
        status = 1
        try:
            work()
            status = 0
        finally:
            os._exit(status)
    return os.waitpid(pid, 0)[1]


def _changes_something(function):
    owner = getattr(function, "__self__", None)
    names = ("open", "write", "flush", "fsync", "replace", "unlink", "mkdir", "utime", "fork_exec")
    return function.__name__ in names or isinstance(owner, sqlite3.Connection)


def killed_at(moment, work):
    """Whether SIGKILL came first. A moment is either side of a call that can change a file."""

    def doomed():
        moments = itertools.count()

        def watch(_, event, function):
            if event in ("c_call", "c_return") and _changes_something(function):
                if next(moments) == moment:
                    os.kill(os.getpid(), signal.SIGKILL)

        sys.setprofile(watch)
        work()

    status = in_child(doomed)
    assert status in (0, signal.SIGKILL)
    return status == signal.SIGKILL


def full_disk():
    """No file can grow."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def bound_by_modes():
    """Root, who often runs CI, would write to a read-only folder all the same."""
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(_PR_CAPBSET_DROP, _CAP_DAC_OVERRIDE, 0, 0, 0) == 0


def set_writable(root, *, writable):
    for path in (root, *root.rglob("*")):
        mode = path.stat().st_mode
        path.chmod(mode | 0o200 if writable else mode & ~0o222)
