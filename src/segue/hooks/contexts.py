"""The hooks at the two ends of a context: start-up, /clear, compaction and exit."""

from __future__ import annotations

import contextlib
import json
import os

from segue import files
from segue.claude.hookio import Answer, HookInput
from segue.store import cards
from segue.store.home import Home

_WAIT = 55.0


def handle(home: Home, hook: HookInput, part: int) -> Answer:
    """The hooks of one start run at once. The first to come does the work for all of them."""
    waiting = cards.path(home, hook.session, "parts")
    with cards.Editing(home, hook.session, _WAIT) as card:
        shared = hook.event == "SessionStart" and hook.cause in ("compact", "clear")
        parts = _load(waiting) if shared else {}
        notice = ""
        if str(part) not in parts:
            from segue.hooks import transitions

            parts, notice = transitions.handle(home, card, hook)
        context = parts.pop(str(part), "")
        if parts and shared:
            files.replace(waiting, json.dumps(parts).encode(), durable=False)
        else:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(waiting)
    if hook.event == "PreCompact":
        return Answer(plain=context)
    return Answer(context=context, notice=notice)


def _load(path: str) -> dict[str, str]:
    try:
        with open(path, "rb") as file:
            return dict(json.load(file))
    except (FileNotFoundError, ValueError):
        return {}
