"""`segue skill`, which the plugin's skills run."""

from __future__ import annotations

from typing import Literal

from segue.actions import by_hand
from segue.claude import places
from segue.errors import UsageError
from segue.store.home import Home, is_name


def command(name: Literal["handoff", "resume"], /) -> None:
    if not is_name(session := places.calling_session()):
        raise UsageError(f"This works only inside Claude Code. Type /segue:{name} there.")
    print((by_hand.handoff if name == "handoff" else by_hand.resume)(Home.locate(), session))
