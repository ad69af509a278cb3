"""Whether a session got anywhere: changed a file, made a commit or read a file new to the run.

A session in which the user spoke is no endless loop either.
"""

import os
import re

from segue.memory.ledger import Entry
from segue.runs import project
from segue.runs.run import Run


def made(run: Run, session: str) -> bool:
    folder, calls = run.record.project, run.ledger.successful_calls()
    own = [call for call in calls if call.session == session]
    if any(call.does == "edits" for call in own) or run.ledger.has_commit_or_input(session):
        return True
    earlier = [call for call in calls if call.session != session]
    read = {path for call in own for path in _paths(call, folder) if os.path.isfile(path)}
    if not all(_is_known(path, earlier, folder) for path in read):
        return True
    started = next((s.started for s in run.sessions if s.id == session), 0)
    theirs = {host.own_folder() for host in run.hosts.each}
    return project.changed_since(folder, started, {run.home.root, *theirs})


def _is_known(path: str, earlier: list[Entry], folder: str) -> bool:
    name = os.path.basename(path)
    return any(name in call.subject and path in _paths(call, folder) for call in earlier)


def _paths(call: Entry, folder: str) -> set[str]:
    """What a call may have read. With no search tools, models read through the shell too."""
    if call.does == "runs":
        names = re.findall(r"[^\s'\"|;&<>()]+", call.subject[:4000])[1:]
        names = [name for name in names if len(name) < 250 and not name.startswith("/dev/")]
    else:
        names = [call.subject] if call.does in ("reads", "edits") else []
    return {os.path.normpath(os.path.join(folder, name)) for name in names}
