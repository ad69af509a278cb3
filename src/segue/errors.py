"""Faults that a person can mend. Each message is one line: the cause, then the fix."""


class SegueError(Exception):
    """Shown without a traceback."""

    status = 1


class UsageError(SegueError):
    """A wrong command line or setting."""

    status = 2
