"""What happens when a context begins or ends. Start-up imports only what it needs."""

from __future__ import annotations

import sqlite3

from segue import files, texts
from segue.actions import mentioning, notes, resolve
from segue.claude.hookio import HookInput
from segue.errors import SegueError
from segue.store import bindings, runs
from segue.store.cards import Card
from segue.store.home import Home

_SECONDS = 20.0
_LOCK_SECONDS = 3.0


def handle(home: Home, card: Card, hook: HookInput, before: Card | None) -> tuple[list[str], str]:
    """The texts for the model, and a line for the person. `before` is what a /clear ended."""
    pieces: list[str] = []
    restores = hook.cause == "compact" or (before and before.run == card.run)
    notice = ""
    try:
        if hook.event == "SessionEnd":
            _end(home, card, hook.cause)
        elif hook.event == "PreCompact" or hook.cause == "compact" or before:
            from segue.hooks import restoring

            if hook.event == "PreCompact":
                pieces = [texts.STEER_SUMMARY]
                restoring.before_compaction(home, card, hook.cause)
            elif before:
                pieces, notice = restoring.after_clear(home, card, before)
            else:
                pieces, notice = restoring.after_compaction(home, card)
        else:
            _start(home, card, hook.cause)
        if hook.event == "SessionStart" and hook.cause != "compact" and not pieces:
            notice = " ".join(filter(None, (notice, _mention_workflow(home, card))))
    except (OSError, sqlite3.Error, SegueError) as error:
        home.log_error(hook.event, error)
        if restores:
            from segue.hooks import restoring

            return restoring.from_what_is_left(home, card, error)
    return pieces, notice


def _start(home: Home, card: Card, source: str) -> None:
    if source in ("startup", "clear"):
        card.fresh = True
    elif card.driver and not files.is_locked(home.run(card.run, "lock")):
        card.release()
    # A note that a dead session left behind is kept, and signals nothing to this one.
    notes.take(home, card.run)
    card.begin_turn()
    if card.by_hand:
        card.handoff, card.by_hand = "", False


def _mention_workflow(home: Home, card: Card) -> str:
    """Only the person is told, since the file may be stale or may have come with a clone."""
    if card.driver or bindings.load(home, card.run):
        return ""
    config = resolve.config_of(home, card)
    line = mentioning.workflow(card.project, config, "/segue:resume takes it up.")
    return line and f"Segue: {line}"


def _end(home: Home, card: Card, reason: str) -> None:
    notes.take(home, card.run)
    if card.opened or card.fill or card.prompted:
        from segue.actions import recording, tidying

        with runs.open_for(home, card, _LOCK_SECONDS) as run:
            recording.catch_up(run, _SECONDS)
            if card.driver not in ("run", "tmux"):
                ending = "handoff" if card.handoff else "cleared" if reason == "clear" else "exit"
                run.end_session(card.session, ending)
        if reason != "clear" and not card.driver:
            tidying.now_and_then(home, resolve.config_of(home, card), spare=card.run)
