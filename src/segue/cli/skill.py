"""`segue skill`, which the plugin's skills run."""

from typing import Literal

from segue.errors import UsageError
from segue.hosts.claude import places
from segue.hosts.every import HOSTS
from segue.reactions import by_hand
from segue.runs.tracking import Tracked
from segue.store.home import Home, is_name

_INLINED_CHARS = 29_000
"""The host files away any longer output of a skill's command, and shows only its start."""


def command(name: Literal["handoff", "resume", "memory"], /) -> None:
    if not is_name(session := places.calling_session()):
        raise UsageError(f"This works only inside Claude Code. Type /segue:{name} there.")
    home = Home.locate()
    try:
        print(_text(name, Tracked.load(home, HOSTS, session, wait=10.0)))
    except OSError:
        # From a sandbox the store is read-only, and the prompt's hook makes the change.
        print(_text(name, Tracked.load(home, HOSTS, session)))


def _text(name: str, tracked: Tracked) -> str:
    if name == "handoff":
        return by_hand.handoff(tracked)
    if name == "memory":
        return by_hand.memory(tracked)[:_INLINED_CHARS]
    return by_hand.resume(tracked, _INLINED_CHARS)
