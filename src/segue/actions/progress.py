"""Whether a session got anywhere: changed a file, made a commit or read a file new to the run.

A session in which the user spoke is no endless loop either.
"""

from __future__ import annotations

import os
import re

from segue.actions import project
from segue.claude import facts, places
from segue.memory.ledger import Entry, Ledger
from segue.store.runs import Run

_CALLS = "kind IN ('tool', 'subtool') AND state = 'ok' AND session"


def made(run: Run, session: str) -> bool:
    ledger, folder = Ledger(run.db), run.record.project
    calls = list(ledger.where(f"{_CALLS} = ?", session, text="''"))
    if any(call.ref in facts.EDIT_TOOLS for call in calls):
        return True
    if ledger.first("kind IN ('commit', 'user') AND state != 'task' AND session = ?", session):
        return True
    earlier = ledger.where(f"{_CALLS} != ?", session, text="''")
    known = {path for call in earlier for path in _paths(call, folder)}
    if any(os.path.isfile(p) for call in calls for p in _paths(call, folder) - known):
        return True
    started = next((s.started for s in run.sessions if s.id == session), 0)
    return project.changed_since(folder, started, {run.home.root, places.config_folder()})


def _paths(call: Entry, folder: str) -> set[str]:
    """What a call may have read. With no search tools, models read through the shell too."""
    if call.ref == facts.SHELL_TOOL:
        names = re.findall(r"[^\s'\"|;&<>()]+", call.subject[:4000])[1:]
        names = [name for name in names if len(name) < 250 and not name.startswith("/dev/")]
    else:
        names = [call.subject] if call.ref in (facts.READ_TOOL, *facts.EDIT_TOOLS) else []
    return {os.path.normpath(os.path.join(folder, name)) for name in names}
