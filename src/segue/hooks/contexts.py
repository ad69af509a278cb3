"""The hooks at the two ends of a context: start-up, /clear, compaction and exit."""

from __future__ import annotations

import contextlib
import json
import os

from segue import files, limits
from segue.claude import places
from segue.claude.hookio import Answer, HookInput
from segue.hooks import turns
from segue.store import cards, signals
from segue.store.cards import Card
from segue.store.home import Home

_WAIT = 55.0


def handle(home: Home, hook: HookInput, part: int) -> Answer:
    try:
        return _handle(home, hook, part)
    except OSError as error:
        if hook.event != "SessionStart":
            raise
        from segue.hooks import restoring

        home.log_error(hook.event, error)
        pieces, notice = restoring.without_store(home, hook, error)
        return Answer(context="".join(pieces[part - 1 : part]), notice=notice if part == 1 else "")


def _handle(home: Home, hook: HookInput, part: int) -> Answer:
    """The hooks of one start run at once. The first to come does the work for all of them."""
    waiting = cards.path(home, hook.session, "parts")
    with cards.Editing(home, hook.session, _WAIT) as card:
        shared = hook.event == "SessionStart" and hook.cause in ("compact", "clear")
        parts = _load(waiting) if shared else {}
        notice = ""
        if str(part) not in parts:
            pieces, notice = _work(home, card, hook)
            padded = pieces + [""] * (limits.PARTS - len(pieces))
            parts = {str(number): text for number, text in enumerate(padded, 1)}
        context = parts.pop(str(part), "")
        if parts and shared:
            files.replace(waiting, json.dumps(parts).encode(), durable=False)
        else:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(waiting)
    if hook.event == "PreCompact":
        return Answer(plain=context)
    return Answer(context=context, notice=notice)


def _work(home: Home, card: Card, hook: HookInput) -> tuple[list[str], str]:
    is_start = hook.event == "SessionStart"
    before = _succeed(home, card) if is_start and hook.cause == "clear" else None
    card.pid = 0  # The process may be coming back to a session that it had left.
    turns.attach(home, card, hook)
    if before and (before.driver, before.handoff) == ("auto", "go"):
        card.handed_off_at = before.fill  # The module has the brief, and waits to send it.
        return [], turns.take_notice(card, "")
    from segue.hooks import transitions

    pieces, notice = transitions.handle(home, card, hook, before)
    if is_start and card.driver:
        signals.record(home, card.run, card.session, "started", hook.cause)
    return pieces, turns.take_notice(card, notice) if is_start else notice


def _succeed(home: Home, card: Card) -> Card | None:
    """The card from before a /clear. If that was a handoff, `card` takes over its run."""
    before = cards.of_process(home, places.calling_process())
    if before is None or before.session == card.session:
        return None
    if before.driver == "run" or before.handoff or (before.driver == "tmux" and before.unread):
        vars(card).update(vars(before.successor(card.session)))
    return before


def _load(path: str) -> dict[str, str]:
    try:
        with open(path, "rb") as file:
            return dict(json.load(file))
    except (FileNotFoundError, ValueError):
        return {}
