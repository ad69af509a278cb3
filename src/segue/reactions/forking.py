"""The note that a fork of the conversation writes while the work goes on."""

import os
import time
from dataclasses import dataclass

from segue import limits, texts
from segue.memory import note
from segue.memory.pastes import opening
from segue.memory.quoting import quote
from segue.memory.redaction import clean
from segue.reactions.reaction import Reaction
from segue.runs import briefs, notes, recording, scribe, standing
from segue.runs.run import logged
from segue.session import events as ev
from segue.session import saved
from segue.store import signals

_POLL_SECONDS = 0.02
_ADDENDUM_CHARS = 4000
_LEAST_PROSE = 200
"""A shorter reply with no heading and no status is a remark, such as goes with a tool call."""


@dataclass(frozen=True)
class Ended:
    """A fork's outcome. The session may be in another context or run by now."""

    run: str
    number: int
    briefs: int
    """How many the run had when the fork began."""
    text: str
    fault: str
    saw_until: float
    """When the request that it was forked from was sent."""
    tokens_read: int
    tokens_cached: int
    tokens_written: int
    cost: float
    instructions: str
    """What `/compact` was told to keep."""


def ticket(r: Reaction, number: int, instructions: str) -> dict[str, object]:
    """What comes back with a fork's outcome."""
    run = r.session.run
    return {
        "run": run,
        "number": number,
        "briefs": briefs.count(r.home, run),
        "instructions": instructions,
    }


def prompt(r: Reaction, instructions: str = "") -> str:
    parts = [texts.ASK_FORK]
    if os.path.isdir(r.home.run(r.session.run, "notes")):
        parts.append(standing.of_earlier_notes(r.tracked))
    if instructions:
        parts.append(texts.NOTE_INSTRUCTIONS.format(instructions=instructions))
    return "\n\n".join(filter(None, [*parts, texts.FORK_CLOSE]))


def take(r: Reaction, fork: Ended) -> str:
    """What the working model should be told, if its context began without this note.

    The note's time is that of the last step it saw, so the brief knows what came after it.
    """
    text = fork.text.strip()[: limits.NOTE_BYTES]
    fault = "" if _is_note(text) else fork.fault or "no note in its reply"
    is_late = False
    if not fault:
        with briefs.turn(r.home, fork.run) as has_turn:
            notes.add(r.home, fork.run, text, written=fork.saw_until)
            is_late = not has_turn or briefs.count(r.home, fork.run) > fork.briefs
    tokens = (fork.tokens_read, fork.tokens_cached, fork.tokens_written)
    signals.record(r.home, fork.run, r.session.id, "fork", fault, *tokens, round(fork.cost * 1e6))
    if fork.run != r.session.run:
        return ""
    r.send(ev.ForkEnded(fork.number, gave_note=not fault))
    return _addendum(note.parse(clean(text))) if is_late else ""


def _addendum(late: note.Note) -> str:
    """Its state and next action are past by now."""
    lasting: tuple[note.Heading, ...] = ("Dead ends", "Decisions")
    found = {name: opening(late.under(name), _ADDENDUM_CHARS) for name in lasting}
    parts = [f"{name}:\n{quote(text)}" for name, text in found.items() if text]
    return "\n".join([texts.LATE_NOTE, *parts]) if parts else ""


def write_from_record(r: Reaction, fork: Ended) -> None:
    """A resumed session has nothing to fork until it has made a request."""
    with logged(r.home, "writing the note"), r.tracked.open_run(wait=3.0) as run:
        recording.catch_up(run)
        config = r.tracked.config()
        is_wanted = scribe.is_needed(run, config) or (fork.instructions and scribe.is_on(config))
        if is_wanted:
            scribe.add_note(run, r.tracked, instructions=fork.instructions)
        is_noted = bool(run.ledger.newest("note")) and not run.ledger.has_work_since_note
        r.send(ev.ForkEnded(fork.number, gave_note=is_noted))


def _is_note(text: str) -> bool:
    return bool(note.parse(text).parts or note.stated_status(text)) or len(text) >= _LEAST_PROSE


def wait(r: Reaction) -> None:
    """Until the fork under way has ended, or for `note_wait`. Another process takes its note."""
    deadline = time.monotonic() + min(r.tracked.config().note_wait, limits.NOTE_WAIT_SECONDS)
    while r.session.background.writing and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        r.tracked.session = saved.load(r.home, r.session.id) or r.session
