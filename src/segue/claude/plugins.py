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


def why_no_modules(host: str, empty_folder: str) -> str:
    """Asked to test a folder with no module, the host says whether it would load one."""
    if launch.version(host) < launch.OLDEST_WITH_MODULES:
        return f"it needs Claude Code {launch.dotted(launch.OLDEST_WITH_MODULES)} or newer."
    said = command(host, empty_folder, "test", check=False)
    return said[-300:] if "turned off" in said else ""
