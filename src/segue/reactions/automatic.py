"""A handoff by clearing, in automatic mode. The ledger is up to date before the host clears."""

from segue import texts
from segue.reactions.reaction import Reaction
from segue.runs import checkpoint, handover, progress
from segue.runs.run import Run
from segue.session import events as ev
from segue.session.effects import DeliverBrief

_SECONDS = 10.0


def hand_off(r: Reaction, *, waits: bool) -> str | None:
    """The prompt to send after the clear, empty if the work `waits`; None not to clear at all."""
    tracked, config, stopped = r.tracked, r.tracked.config(), r.session.turn.stopped
    if r.session.background.forks and not (r.session.turn.note or r.session.background.has_note):
        from segue.reactions import forking

        forking.wait(r)
        stopped = stopped if r.session.background.has_note else "forced"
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
        prompt = _prompt(r, run)
        run.end_session(r.session.id, "handoff")
    is_due = DeliverBrief() in r.send(ev.BriefReady(tracked.reading().tokens or 0))
    return prompt if is_due else None


def _prompt(r: Reaction, run: Run) -> str:
    """The brief itself, unless the next session's hooks are to give that out of sight."""
    if r.session.mode.way:
        return texts.TAKE_UP
    brief = handover.prepare(run, r.tracked, lead=texts.LEAD_GO_ON, seconds=_SECONDS)
    if brief.warning:
        r.send(ev.Remarked(f"Segue: {brief.warning}"))
    return brief.text
