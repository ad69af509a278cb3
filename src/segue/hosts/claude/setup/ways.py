"""Which way automatic mode cuts in a folder, and why."""

from segue import config
from segue.errors import NoSession
from segue.host import Hosts
from segue.hosts.claude import places, settings
from segue.runs import looking
from segue.session.state import Session
from segue.store.home import Home
from segue.upkeep.doctor import Finding

_IN_PLACE = "Automatic mode cuts in place, with a note that is written in the background."
_CLEARS = "Automatic mode hands off by clearing"


def describe(home: Home, hosts: Hosts, project: str) -> Finding:
    """Only a session can show some causes, such as a Team login's policy."""
    last = _last_session(home, hosts)
    if config.load(home.root, project).handoff == "clear":
        return Finding("ok", f'{_CLEARS}, and asks the model for its note: handoff = "clear".')
    if last.mode.gave_up:
        detail = "The latest session here fell back to assisted mode, and said why when it did."
        return Finding("note", detail, "A new session starts in automatic mode again.")
    if not settings.compaction(project).get("enabled", True):
        fix = "With auto-compaction on, it would cut in place."
        return Finding("note", f"{_CLEARS}, since Claude Code's auto-compaction is off.", fix)
    if last.mode.way == "clear" or settings.read(places.settings_files(project)[-1]):
        why = "managed settings, or a Team or Enterprise login, skip its compaction hook"
        asks = " Forks failed, so the model is asked for its note." if last.mode.cannot_fork else ""
        return Finding("note", f"{_CLEARS}: {why}.{asks}")
    if last.background.forks and not (last.background.has_note or last.background.writing):
        return Finding("note", f"{_IN_PLACE} The latest gave none: see `segue show`.")
    return Finding("ok", _IN_PLACE)


def _last_session(home: Home, hosts: Hosts) -> Session:
    try:
        return looking.session(home, hosts).session
    except NoSession:
        return Session.new()
