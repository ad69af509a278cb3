"""The host's own plugin commands."""

from __future__ import annotations

import subprocess

from segue.claude import launch
from segue.errors import SegueError


def command(host: str, folder: str, *arguments: str, check: bool = True) -> str:
    try:
        done = subprocess.run(
            [host, "plugin", *arguments],
            cwd=folder,
            env=launch.environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=120,
        )
    except subprocess.TimeoutExpired:
        raise SegueError(
            f"`claude plugin {arguments[0]}` did not finish. Try it by hand."
        ) from None
    said = (done.stdout + done.stderr).decode("utf-8", "replace").strip()
    if check and done.returncode:
        raise SegueError(f"`claude plugin {' '.join(arguments)}` failed: {said[-400:]}")
    return said
