"""What a running host says of itself, in the file that it keeps for each process."""

from __future__ import annotations

import os
from dataclasses import dataclass

from segue.claude import edge, places


@dataclass(frozen=True)
class Live:
    pid: int
    session: str
    status: str
    """`idle`, `busy`, `waiting` (a dialog is open) or `shell` (idle, with a background shell)."""
    waiting_for: str
    since: float
    folder: str


def of_process(pid: int) -> Live | None:
    """The file outlives a host that was killed, so the process is looked for as well."""
    import psutil  # Slow to import, and most commands ask after no process.

    path = os.path.join(places.config_folder(), "sessions", f"{pid}.json")
    try:
        with open(path, "rb") as file:
            found = edge.objects(file.read(1 << 16).strip())
        if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
            return None
    except (OSError, psutil.Error):
        return None
    raw = found[0] if found else {}
    session, status, waiting_for, folder = (
        edge.text(raw.get(key)) for key in ("sessionId", "status", "waitingFor", "cwd")
    )
    return Live(
        pid, session, status, waiting_for, edge.number(raw.get("statusUpdatedAt")) / 1000, folder
    )
