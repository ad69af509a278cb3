"""A handoff in automatic mode. Everything is ready before the module is told to clear."""

from __future__ import annotations

from segue import texts
from segue.actions import briefing, checkpoint, measure, progress, recording, resolve
from segue.memory.ledger import Ledger
from segue.store import runs
from segue.store.cards import Card
from segue.store.home import Home

_SECONDS = 10.0


def hand_off(home: Home, card: Card, *, at_end: bool) -> dict[str, object]:
    waits = at_end and card.note == "waiting"
    if (
        card.driver != "auto"
        or card.stopped == "person"
        or not (waits or (card.stopped and not at_end))
    ):
        return {}
    if card.stopped == "no_room":
        return _fall_back(card, "a fresh context has no room to work")
    config = resolve.config_of(home, card)
    with runs.open_for(home, card, wait=3.0) as run:
        checkpoint.make(run, card, card.stopped or "note", _SECONDS)
        is_barren = config.patience and not progress.made(run, card.session)
        card.barren = card.barren + 1 if is_barren else 0
        if is_barren and card.barren >= config.patience:
            return _fall_back(card, f"{card.barren} contexts in a row made no progress")
        if waits:
            # No turn follows, so the hooks of the /clear deliver the brief.
            card.handoff = "wait"
            return {"clear": True}
        if card.stopped != "note":
            from segue.actions import scribe  # Slow to import, and seldom needed.

            if scribe.is_needed(Ledger(run.db), config):
                scribe.add_note(run, config)
        brief = briefing.of_run(run, card, texts.LEAD_GO_ON)
        briefing.keep(run, brief)
        run.end_session(card.session, "handoff")
        if lacks := briefing.warning(recording.gaps(run)):
            card.notice = f"Segue: {lacks}"
    card.handoff, card.fill = "go", measure.now(card).tokens or card.fill
    return {"clear": True, "brief": brief}


def _fall_back(card: Card, reason: str) -> dict[str, object]:
    card.release()
    card.given_up = True
    return {"line": f"This session goes on in assisted mode: {reason}."}
