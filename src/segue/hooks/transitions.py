"""What happens when a context begins or ends."""

from __future__ import annotations

from datetime import UTC, datetime
from pathlib import Path

from segue import files, texts
from segue.actions import briefing, checkpoint, measure, project, recording, resolve, tidying
from segue.claude import places
from segue.claude.hookio import HookInput
from segue.display import tokens
from segue.gauge.reading import Reading
from segue.hooks import parts, turns
from segue.hooks.rare import logged
from segue.plugin.writer import PARTS
from segue.store import bindings, cards, signals
from segue.store.cards import Card
from segue.store.home import Home
from segue.workflow import FILE_NAME, escalation

_SECONDS = 20.0
_LOCK_SECONDS = 3.0


def handle(home: Home, card: Card, hook: HookInput) -> tuple[dict[str, str], str]:
    """The text for each of the hooks that share the event, and a line for the person."""
    before = (
        _predecessor(home, card) if (hook.event, hook.cause) == ("SessionStart", "clear") else None
    )
    if before and (
        before.driver == "run" or before.handoff or (before.driver == "tmux" and before.unread)
    ):
        vars(card).update(vars(before.successor(card.session)))
    if hook.event == "SessionStart":
        card.pid = 0  # The process may be coming back to a session that it had left.
    complaint = turns.attach(home, card, hook)
    pieces: list[str] = []
    notice = ""
    with logged(home, hook.event):
        if hook.event == "PreCompact":
            pieces = [texts.STEER_SUMMARY]
            _before_compaction(home, card, hook.cause)
        elif hook.event == "SessionEnd":
            _end(home, card, hook.cause)
        elif hook.cause == "compact":
            pieces, notice = _after_compaction(home, card)
        elif before:
            pieces, notice = _after_clear(home, card, before)
        else:
            _start(home, card, hook.cause)
        if hook.event == "SessionStart" and hook.cause != "compact" and not pieces:
            notice = " ".join(filter(None, (notice, _mention_workflow(home, card))))
    if hook.event == "SessionStart" and card.driver:
        signals.record(home, card.run, card.session, "started", hook.cause)
    padded = pieces + [""] * (PARTS - len(pieces))
    return {str(number): text for number, text in enumerate(padded, 1)}, notice or complaint


def _predecessor(home: Home, card: Card) -> Card | None:
    found = cards.of_process(home, places.calling_process())
    return found if found and found.session != card.session else None


def _start(home: Home, card: Card, source: str) -> None:
    if source in ("startup", "clear"):
        card.fresh = True
    elif card.driver and not files.is_locked(home.run(card.run, "lock")):
        card.release()
    # A note that a dead session left behind is kept, and signals nothing to this one.
    recording.take_note(home, card.run)
    card.begin_turn()


def _mention_workflow(home: Home, card: Card) -> str:
    """Only the person is told, since the file may be stale or may have come with a clone."""
    config = resolve.config_of(home, card)
    if card.driver or bindings.load(home, card.run):
        return ""
    if not (config.workflow_file or project.files_named(card.project, FILE_NAME, 0.1)):
        return ""
    from segue.actions import workflows  # YAML is slow to import.

    line = workflows.mention(card.project, config, "/segue:resume takes it up.")
    return line and f"Segue: {line}"


def _end(home: Home, card: Card, reason: str) -> None:
    recording.take_note(home, card.run)
    if card.opened or card.fill:
        with recording.open_run(home, card, _LOCK_SECONDS) as run:
            recording.catch_up(run, _SECONDS)
            if card.driver not in ("run", "tmux"):
                ending = "handoff" if card.handoff else "cleared" if reason == "clear" else "exit"
                run.end_session(card.session, ending)
        if reason != "clear" and not card.driver:
            tidying.now_and_then(home, resolve.config_of(home, card), spare=card.run)


def _before_compaction(home: Home, card: Card, trigger: str) -> None:
    reading = measure.now(card)
    card.compacting = [trigger or "unknown", reading.describe(), ""]
    with recording.open_run(home, card, _LOCK_SECONDS) as run:
        path = checkpoint.make(run, card, f"compaction ({trigger})", _SECONDS)
    card.compacting = [*card.compacting[:2], str(path)]
    card.fill = reading.tokens or card.fill


def _after_compaction(home: Home, card: Card) -> tuple[list[str], str]:
    if not card.compacting:
        with logged(home, "checkpoint"):
            _before_compaction(home, card, "")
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
    with recording.open_run(home, card, _LOCK_SECONDS) as run:
        recording.catch_up(run, _SECONDS)
        pieces, brief = parts.of_brief(run, card, before=alert)
        with logged(home, "checkpoint"):
            briefing.keep(run, brief)
            if saved:
                checkpoint.mark_delivered(Path(saved))
    return pieces, notice


def _after_clear(home: Home, card: Card, before: Card) -> tuple[list[str], str]:
    card.fresh = True
    if card.run != before.run:
        card.earlier_run = before.run if before.opened else before.earlier_run
        return [], "Segue: a fresh start. /segue:resume brings the earlier work back." * bool(
            card.earlier_run
        )
    with recording.open_run(home, card, _LOCK_SECONDS) as run:
        if card.driver == "run" or (before.driver, before.handoff) == ("auto", "go"):
            card.handed_off_at = before.fill if card.driver == "auto" else 0
            return [], ""
        if not card.driver:
            checkpoint.make(run, before, "handoff by hand", _SECONDS)
        recording.catch_up(run, _SECONDS)
        pieces, brief = parts.of_brief(run, card, lead=texts.LEAD_WAIT * (card.restoring == "wait"))
        briefing.keep(run, brief)
    card.unread = True
    left = f", at about {tokens(len(brief) * 2 // 5)}; the last was at {tokens(before.fill)}"
    return pieces, f"Segue: this context starts from the brief{left * (card.driver == 'auto')}."
