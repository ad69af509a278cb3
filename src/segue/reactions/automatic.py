"""A handoff in automatic mode. Everything is ready before the host is told to clear."""

from segue import texts
from segue.reactions.reaction import Reaction
from segue.runs import checkpoint, handover, progress
from segue.session import events as ev
from segue.session.effects import DeliverBrief

_SECONDS = 10.0


def hand_off(r: Reaction, *, waits: bool) -> str | None:
    """The brief to send after the clear, empty if the work `waits`; None not to clear at all."""
    tracked, config, stopped = r.tracked, r.tracked.config(), r.session.turn.stopped
    with tracked.open_run(wait=3.0) as run:
        checkpoint.make(run, tracked, stopped or "note", _SECONDS)
        has_progress = not config.patience or progress.made(run, r.session.id)
        r.send(ev.Checkpointed(has_progress, config.patience, waits))
        if not r.session.driver:
            return None
        if waits:
            return ""
        if stopped != "note":
            from segue.runs import scribe  # Slow to import, and seldom needed.

            if scribe.is_needed(run, config):
                scribe.add_note(run, tracked)
        brief = handover.prepare(run, tracked, lead=texts.LEAD_GO_ON, seconds=_SECONDS)
        run.end_session(r.session.id, "handoff")
    if brief.warning:
        r.send(ev.Remarked(f"Segue: {brief.warning}"))
    is_due = DeliverBrief() in r.send(ev.BriefReady(tracked.reading().tokens or 0))
    return brief.text if is_due else None
