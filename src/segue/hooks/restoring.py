"""Saving a context before a compaction, and restoring it after one or after a /clear."""

from __future__ import annotations

from datetime import UTC, datetime
from pathlib import Path

from segue import texts
from segue.actions import briefing, checkpoint, measure, recording
from segue.display import tokens
from segue.gauge.reading import Reading
from segue.hooks import parts
from segue.hooks.storing import logged
from segue.store import runs, signals
from segue.store.cards import Card
from segue.store.home import Home
from segue.workflow import escalation

_SECONDS = 20.0
_LOCK_SECONDS = 3.0


def before_compaction(home: Home, card: Card, trigger: str) -> None:
    reading = measure.now(card)
    card.compacting = [trigger or "unknown", reading.describe(), ""]
    with runs.open_for(home, card, _LOCK_SECONDS) as run:
        path = checkpoint.make(run, card, f"compaction ({trigger})", _SECONDS)
    card.compacting = [*card.compacting[:2], str(path)]
    card.fill = reading.tokens or card.fill


def after_compaction(home: Home, card: Card) -> tuple[list[str], str]:
    if not card.compacting:
        with logged(home, "checkpoint"):
            before_compaction(home, card, "")
    trigger, fill, saved = card.compacting
    alert = texts.ALERT.format(trigger=trigger, fill=fill, checkpoint=saved or home.run(card.run))
    notice = f"Segue: compacted at {fill}. The brief has brought your words back."
    before = Reading(card.fill or None, 0, measure.now(card).window, [])
    card.compacted_from = measure.look(card).measured or 0
    card.compacted_at = datetime.now(UTC).isoformat(timespec="milliseconds")[:-6] + "Z"
    card.compacting, card.peak, card.start, card.fresh = [], 0, 0, True
    card.compactions += 1
    card.begin_again()
    signals.record(home, card.run, card.session, "compacted", trigger)
    if workflow := card.settings.get("workflow"):
        from segue.actions import workflows

        with logged(home, "workflow"):
            alert += f"\n{workflows.alert(workflow, card)}"
            workflows.record_compaction(workflow, before, trigger, saved)
        if rule := escalation.at_compaction(card.settings["criticality"], card.compactions):
            alert, notice = f"{alert}\n{rule.for_model}", f"{notice} {rule.for_person}"
            if card.driver:
                card.escalation, card.stopped = rule.for_person, "person"
    with runs.open_for(home, card, _LOCK_SECONDS) as run:
        recording.catch_up(run, _SECONDS)
        pieces, brief = parts.of_brief(run, card, before=alert)
        with logged(home, "checkpoint"):
            briefing.keep(run, brief)
            if saved:
                checkpoint.mark_delivered(Path(saved))
    return pieces, notice


def after_clear(home: Home, card: Card, before: Card) -> tuple[list[str], str]:
    card.fresh = True
    if card.run != before.run:
        card.earlier_run = before.run if before.opened else before.earlier_run
        return [], "Segue: a fresh start. /segue:resume brings the earlier work back." * bool(
            card.earlier_run
        )
    with runs.open_for(home, card, _LOCK_SECONDS) as run:
        if card.driver == "run":
            return [], ""
        if not card.driver:
            checkpoint.make(run, before, "handoff by hand", _SECONDS)
        recording.catch_up(run, _SECONDS)
        pieces, brief = parts.of_brief(run, card, lead=texts.LEAD_WAIT * (card.restoring == "wait"))
        briefing.keep(run, brief)
    card.unread = True
    left = f", at about {tokens(len(brief) * 2 // 5)}; the last was at {tokens(before.fill)}"
    return pieces, f"Segue: this context starts from the brief{left * (card.driver == 'auto')}."
