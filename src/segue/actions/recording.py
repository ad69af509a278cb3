"""Bringing a run's ledger up to date, from its transcripts and its notes."""

from __future__ import annotations

import contextlib
import shutil
import sqlite3
import time
from collections.abc import Iterable

from segue import files, limits
from segue.claude import edge, places, tools, transcript, words
from segue.claude.facts import Returned
from segue.claude.hookio import ToolCall
from segue.errors import SegueError
from segue.memory import digest
from segue.memory.intake import Intake
from segue.memory.ledger import Ledger
from segue.store import bindings, cards, runs
from segue.store.database import transaction
from segue.store.runs import Run

_IDLE_SECONDS = 3600
"""How long before one of its rows a run can last have been heard of."""


def catch_up(run: Run, seconds: float = float("inf")) -> None:
    """What is not taken within `seconds` is taken next time."""
    ledger, deadline = Ledger(run.db), time.monotonic() + seconds
    if ledger.first("1") is None:
        _inherit(run)
    run.unread = []
    for session in run.sessions:
        if found := places.find_transcript(session.id, session.transcript):
            for path in (found, *places.subagent_transcripts(found)):
                try:
                    if not Intake(ledger, session.id).read(path, deadline=deadline):
                        run.unread.append(f"the end of {path}, which there was no time to read")
                except PermissionError:
                    run.unread.append(f"{path}, which Segue may not read")
    _enter_notes(run)
    update_costs(run)


def _inherit(run: Run) -> None:
    """A fork's transcript starts with rows of another session, whose run it then starts from."""
    first = next(iter(run.sessions), None)
    path = first and places.find_transcript(first.id, first.transcript)
    if not path or not 0 < (began := transcript.first_row(path)[1]) < run.record.created:
        return
    origins = []
    for name in runs.ids(run.home):
        if runs.last_active(run.home, name) < began - _IDLE_SECONDS:
            break
        with contextlib.suppress(sqlite3.Error, SegueError, OSError):
            with Run(run.home, name, wait=1.0) as other:
                for one in other.sessions if other.record.created < run.record.created else ():
                    if found := places.find_transcript(one.id, one.transcript):
                        origins.append((transcript.shared_until(path, found), name))
    until, name = max(origins, default=(0.0, ""))
    if not until:
        return
    with Run(run.home, name) as origin, transaction(run.db):
        catch_up(origin)
        Ledger(run.db).inherit(Ledger(origin.db), until)
        files.make_folder(run.folder / "notes")
        own = files.numbered(run.folder / "notes")
        inherited = [entry.ref for entry in Ledger(run.db).where("kind = 'note'")]
        shift = max((int(name.partition(".")[0]) for name in inherited), default=0)
        for note in reversed(own):
            note.rename(note.with_stem(f"{int(note.stem) + shift:03}"))
        for name in inherited:
            with contextlib.suppress(FileNotFoundError):
                shutil.copy2(origin.folder / "notes" / name, run.folder / "notes")
        if workflow := bindings.load(run.home, origin.id):
            bindings.save(run.home, run.id, workflow)


def gaps(run: Run) -> list[str]:
    """What a brief of this run lacks, that Segue should have had."""
    ledger, found = Ledger(run.db), list(run.unread)
    for number, session in enumerate(run.sessions, 1):
        if places.find_transcript(session.id, session.transcript):
            continue
        card = cards.load(run.home, session.id)
        if ledger.first("session = ? AND ref != 'driver' AND kind != 'note'", session.id):
            if card and ledger.cursor(card.transcript) < card.transcript_bytes:
                found.append(f"the end of session {number}, whose transcript is gone")
        elif card is None or card.fill:
            found.append(f"all of session {number}, whose transcript is gone")
    return found + digest.gaps(ledger)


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
            ledger.add_note(path.name, session, at, text)
        elif known.text != text:
            ledger.settle(known, "", text)


def has_background_work(run: Run) -> bool:
    return bool(digest.running(Ledger(run.db)))
