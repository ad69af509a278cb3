"""Bringing a run's ledger up to date, from its transcripts and its notes."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from pathlib import Path

from segue import files, limits
from segue.claude import edge, ending, places, tools, words
from segue.claude.facts import Returned
from segue.claude.hookio import ToolCall
from segue.memory import digest, note
from segue.memory.intake import Intake
from segue.memory.ledger import Ledger, clean
from segue.store.cards import Card
from segue.store.database import transaction
from segue.store.home import Home
from segue.store.runs import Run


def open_run(home: Home, card: Card, wait: float = 10.0) -> Run:
    """The card's run, which from now on knows of the card's session."""
    run = Run(home, card.run, card.project, wait)
    run.add_session(card.session, card.transcript)
    if card.driver != "run":
        run.set_cost(card.session, card.cost)
    card.opened = True
    return run


def catch_up(run: Run, seconds: float = float("inf")) -> None:
    """What is not taken within `seconds` is taken next time."""
    ledger, deadline = Ledger(run.db), time.monotonic() + seconds
    for session in run.sessions:
        if transcript := places.find_transcript(session.id, session.transcript):
            run.set_cost(session.id, ending.cost(transcript))
            for path in (transcript, *places.subagent_transcripts(transcript)):
                Intake(ledger, session.id).read(path, deadline=deadline)
    _enter_notes(run)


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


def take_note(home: Home, run: str) -> str:
    """Move the run's note to its archive, and return its status; nothing if there is none."""
    path = Path(home.note(run))
    try:
        with path.open("rb") as file:
            data, written = file.read(limits.NOTE_BYTES + 1), os.fstat(file.fileno()).st_mtime
    except FileNotFoundError:
        return ""
    text = data[: limits.NOTE_BYTES].decode("utf-8-sig", "replace").strip()
    if len(data) > limits.NOTE_BYTES:
        text += f"\n[The rest was over the limit of {limits.NOTE_BYTES // limits.MB} MB.]"
    if text:
        archived = add_note(Path(home.run(run)), text)
        os.utime(archived, (written, written))
    path.unlink(missing_ok=True)
    return note.parse(text).status if text else ""


def add_note(folder: Path, text: str) -> Path:
    return files.add_numbered(folder / "notes", ".md", clean(text) + "\n")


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
