"""A cut in place: the host is about to compact, and is given a brief instead of a summary."""

from collections.abc import Iterable
from dataclasses import dataclass

from segue import texts
from segue.display import tokens
from segue.memory.facts import Fact
from segue.memory.intake import Intake
from segue.reactions import forking, restoring
from segue.reactions.reaction import Reaction
from segue.runs import checkpoint, handover
from segue.session import events as ev
from segue.session.state import Compaction, Session

_SECONDS = 10.0
_UNREAD = (
    "Segue could not read all of this session, so Claude Code wrote its own summary. "
    "`segue doctor` says why."
)


@dataclass(frozen=True)
class Replacement:
    line: str
    """For the person. It stands where the summary would."""
    brief: str


def cut(r: Reaction, trigger: str, command: str, last_steps: Iterable[Fact]) -> Replacement | None:
    """None leaves the compaction to the host. `command` is what the person typed, if it says more.

    The transcript lags, so `last_steps` come from the conversation itself.
    """
    if trigger == "manual" or not r.session.background.has_note:
        forking.wait(r)
    tracked, tail = r.tracked, r.tracked.look()
    reading = tracked.reading(tail)
    with tracked.open_run(wait=3.0) as run:
        made = checkpoint.make(run, tracked, f"cut in place ({trigger})", _SECONDS)
        if run.unread or not run.ledger.has_rows_of(r.session.id):
            r.send(ev.Remarked(_UNREAD))
            return None
        intake = Intake(run.ledger, r.session.id)
        intake.take_batch(last_steps)
        if command:
            intake.hand_in(f"compact:{r.session.id}:{made.stem}", "setting", command)
        brief = handover.prepare(run, tracked, lead=texts.LEAD_IN_PLACE, seconds=_SECONDS)
    checkpoint.mark_delivered(made)
    line = _line(r.session, reading.tokens or r.session.context.fill)
    if brief.warning:
        r.answer.notice = f"{r.answer.notice} {brief.warning}".strip()
    began = ev.Compacting(Compaction(trigger, reading.describe()), reading.tokens or 0)
    r.send(began, ev.CutInPlace(restoring.now(), tail.measured or 0))
    return Replacement(line, brief.text)


def brief_again(r: Reaction) -> str:
    """The host has yet to write the rewind down, so the ledger still has what it undid."""
    with r.tracked.open_run(wait=3.0) as run:
        return handover.prepare(run, r.tracked, lead=texts.LEAD_REWOUND, seconds=_SECONDS).text


def _line(session: Session, fill: int) -> str:
    line = texts.CUT_OPENING + (f" at {tokens(fill)} tokens" if fill else "")
    if session.background.has_note:
        return f"{line}."
    why = "the note did not come in time" if session.background.writing else "no note could be had"
    return f"{line}, from the ledger alone: {why}."
