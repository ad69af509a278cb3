"""What a hook within a turn does only now and then, and may import more for."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from segue.actions import checkpoint, recording
from segue.claude.hookio import HookInput
from segue.errors import SegueError
from segue.gauge import tiers
from segue.memory.ledger import clean
from segue.store import signals
from segue.store.cards import Card
from segue.store.home import Home

_SECONDS = 10.0
_LOCK_SECONDS = 2.0


@contextmanager
def logged(home: Home, doing: str) -> Iterator[None]:
    """A store that fails now is caught up with later, and the hook's answer still stands."""
    try:
        yield
    except (OSError, sqlite3.Error, SegueError) as error:
        home.log_error(doing, error)


def register(home: Home, card: Card) -> None:
    with logged(home, "opening the run"), recording.open_run(home, card, wait=0.2):
        pass


def take_note(home: Home, card: Card) -> None:
    if status := recording.take_note(home, card.run):
        card.note = status
        card.handoff = "ready" if card.by_hand else card.handoff
        signals.record(home, card.run, card.session, "note", status)


def save_point(home: Home, card: Card, hook: HookInput) -> None:
    """The turn is about to be ended, or a high tier has been reached."""
    with logged(home, "checkpoint"), recording.open_run(home, card, _LOCK_SECONDS) as run:
        if not card.driver:
            checkpoint.make(run, card, tiers.NAMES[card.tier], _SECONDS)
        elif card.stopped:
            recording.catch_up(run, _SECONDS)
            recording.add_batch(run, card.session, hook.calls)


def report_ending(home: Home, card: Card, hook: HookInput) -> None:
    kind = f"failure {hook.cause}" if hook.event == "StopFailure" else "stop"
    signals.record(home, card.run, card.session, kind, clean(hook.message), hook.agents)
