"""Saving a context before a compaction, and restoring it after one or after a /clear."""

from __future__ import annotations

import sqlite3
from datetime import UTC, datetime
from pathlib import Path

from segue import texts
from segue.actions import briefing, checkpoint, measure, recording
from segue.claude import places
from segue.claude.hookio import HookInput
from segue.display import one_line, tokens
from segue.errors import SegueError
from segue.gauge.reading import Reading
from segue.hooks import parts
from segue.hooks.storing import logged
from segue.store import cards, runs, signals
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
    notice = ""
    if trigger == "manual" and card.by_hand:
        card.handoff, card.by_hand = "", False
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
            alert, notice = f"{alert}\n{rule.for_model}", rule.for_person
            if card.driver:
                card.escalation, card.stopped = rule.for_person, "person"
    with runs.open_for(home, card, _LOCK_SECONDS) as run:
        recording.catch_up(run, _SECONDS)
        pieces, brief = parts.of_brief(run, card, before=alert)
        with logged(home, "checkpoint"):
            briefing.keep(run, brief)
            if saved:
                checkpoint.mark_delivered(Path(saved))
        result = briefing.warning(recording.gaps(run)) or "The brief has brought your words back."
    return pieces, f"Segue: compacted at {fill}. {result} {notice}".strip()


def without_store(home: Home, hook: HookInput, error: Exception) -> tuple[list[str], str]:
    """A context begins, and not even its card can be saved."""
    card = cards.load(home, hook.session) or runs.find_again(home, hook.session)
    before = cards.of_process(home, places.calling_process()) if hook.cause == "clear" else None
    if before and before.handoff and before.driver not in ("run", "auto"):
        card = before
    elif hook.cause == "compact":
        card = card or Card(hook.session, {"run": "unsaved", "transcript": hook.transcript})
    else:
        return [], f"{_failure(error)}, so this session is not recorded. Run `segue doctor`."
    card.project = card.project or hook.project
    card.transcript = card.transcript or hook.transcript
    return from_what_is_left(home, card, error)


def from_what_is_left(home: Home, card: Card, error: Exception) -> tuple[list[str], str]:
    """The store has failed, so the brief is made in memory from whatever can still be read."""
    advice = "Run `segue doctor`, and then /segue:resume."
    try:
        measure.refresh(home, card)
        with runs.open_for(home, card, stand_in=True) as run:
            recording.catch_up(run, _SECONDS)
            pieces, _ = parts.of_brief(run, card)
            lacks = briefing.warning(recording.gaps(run))
    except (OSError, sqlite3.Error, SegueError) as later:
        home.log_error("brief", later)
        return [texts.NO_BRIEF], f"{_failure(error)}, so this context has no brief. {advice}"
    made = "so the brief was made from what could be read"
    return pieces, f"{_failure(error)}, {made}. {lacks} {advice}".replace("  ", " ")


def _failure(error: Exception) -> str:
    return f"Segue: its store failed ({one_line(str(error), 200)})"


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
        lacks = briefing.warning(recording.gaps(run))
    card.unread = True
    left = f", at about {tokens(len(brief) * 2 // 5)}; the last was at {tokens(before.fill)}"
    said = f"Segue: this context starts from the brief{left * (card.driver == 'auto')}."
    return pieces, f"{said} {lacks}".strip()
