"""Bringing a run's ledger up to date, from its transcripts and its notes."""

from __future__ import annotations

import time
from collections.abc import Iterable

from segue import files, limits
from segue.claude import edge, places, tools, transcript, words
from segue.claude.facts import Returned
from segue.claude.hookio import ToolCall
from segue.memory import digest
from segue.memory.intake import Intake
from segue.memory.ledger import Ledger
from segue.store import cards
from segue.store.database import transaction
from segue.store.runs import Run


def catch_up(run: Run, seconds: float = float("inf")) -> None:
    """What is not taken within `seconds` is taken next time."""
    ledger, deadline = Ledger(run.db), time.monotonic() + seconds
    for session in run.sessions:
        if found := places.find_transcript(session.id, session.transcript):
            for path in (found, *places.subagent_transcripts(found)):
                Intake(ledger, session.id).read(path, deadline=deadline)
    _enter_notes(run)
    update_costs(run)


def update_costs(run: Run) -> None:
    """The status line is told a session's cost as it grows, and the transcript at its end."""
    for session in run.sessions:
        card = cards.load(run.home, session.id)
        path = places.find_transcript(session.id, session.transcript)
        if (cost := max(card.cost if card else 0, transcript.cost(path))) > session.cost:
            run.set_cost(session.id, cost)


def add_batch(run: Run, session: str, calls: Iterable[ToolCall]) -> None:
    """Take a batch of tools from its hook, since the transcript may not have it yet."""
    intake = Intake(Ledger(run.db), session)
    with transaction(run.db):
        for call in calls:
            known = intake.ledger.by_key(call.id)
            if known and known.state:
                continue
            for fact in tools.call({"id": call.id, "name": call.name, "input": call.input}, ""):
                intake.take(fact)
            text = words.unwrap(edge.content_text(call.response))
            intake.take(Returned(call.id, text, tools.apparent_ending(text)))


def _enter_notes(run: Run) -> None:
    """The archive is the original, so that a person's edit of a note counts."""
    ledger, sessions = Ledger(run.db), run.sessions
    for path in files.numbered(run.folder / "notes"):
        text = path.read_text("utf-8-sig", "replace")[: 2 * limits.NOTE_BYTES].strip()
        at, key = path.stat().st_mtime, f"note:{path.name}"
        if (known := ledger.by_key(key)) is None:
            session = next((s.id for s in reversed(sessions) if s.started <= at), "")
            ledger.add(key, "note", session, at, ref=path.name, text=text)
        elif known.text != text:
            ledger.settle(known, "", text)


def has_background_work(run: Run) -> bool:
    return bool(digest.running(Ledger(run.db)))
