"""Finding a run's database that cannot be used, and rebuilding one that is damaged."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from segue import files
from segue.actions import finding, recording
from segue.claude import places
from segue.errors import SegueError
from segue.store import cards, database, runs
from segue.store.cards import Card
from segue.store.home import Home
from segue.store.runs import Run

_MOST_MISSING = 5000
"""After this many unreadable rows in a row, a table is taken to have ended."""


class Damaged(SegueError):
    pass


class Locked(SegueError):
    pass


def read_only(home: Home) -> list[Path]:
    root = Path(home.root)
    inside = (path for part in ("runs", "sessions", "hosts") for path in root.glob(f"{part}/**/*"))
    paths = (root, *root.glob("*"), *inside) if root.is_dir() else ()
    own = (path for path in paths if path.name != "config.toml" and not path.is_symlink())
    return [path for path in own if path.exists() and not path.stat().st_mode & 0o200]


def without_database(home: Home) -> set[str]:
    """The runs whose cards say that they had one."""
    folders = Path(home.path("runs")).glob("*/")
    bare = {folder.name for folder in folders if not (folder / "run.db").exists()}
    return {card.run for card in cards.of_runs(home, bare) if card.opened}


def lost_cards(home: Home) -> list[str]:
    """The sessions whose card is damaged, or is missing although a run knows of them."""
    sessions = {path.stem for path in Path(home.path("sessions")).glob("*.json")}
    for run in finding.each_run(home):
        sessions.update(session.id for session in run.sessions)
    return [name for name in sorted(sessions) if cards.load(home, name) is None]


def replace_cards(home: Home, sessions: list[str]) -> None:
    for session in sessions:
        with cards.Editing(home, session) as card:
            if not card.run and (found := runs.find_again(home, session)):
                vars(card).update(vars(found))
            elif not card.run:
                Path(cards.path(home, session)).unlink(missing_ok=True)


def examine(home: Home, name: str, own: list[Card]) -> list[str]:
    """The gaps in the run's record. Raises whatever is wrong with its database."""
    path = home.run(name, "run.db")
    if not os.path.exists(path) or not os.path.getsize(path):
        if any(card.opened for card in own):
            raise Damaged(f"{path} is damaged: it is empty or missing.")
        return []
    try:
        with Run(home, name, wait=2.0) as run:
            (verdict,) = run.db.execute("PRAGMA integrity_check(1)").fetchone()
            # An emptied file looks like a new one.
            if {card.session for card in own if card.opened} - {one.id for one in run.sessions}:
                verdict = "sessions are missing from it"
            with database.transaction(run.db):
                pass
            gaps = recording.gaps(run)
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise Locked(f"{path} is locked by another process.") from None
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL):
            raise SegueError(f"{path} cannot be written: {error}.") from None
        verdict = str(error)
    except (ValueError, TypeError):
        verdict = "its record cannot be read"
    if verdict != "ok":
        raise Damaged(f"{path} is damaged: {verdict[-200:]}.")
    return gaps


def rebuild(home: Home, name: str, own: list[Card]) -> str:
    """Returns where the damaged file is kept."""
    path = home.run(name, "run.db")
    kept, draft = f"{path}.damaged-{time.time_ns()}", Path(f"{path}.new")
    busy = f"Run {name} has a supervisor. Stop it first."
    with files.Lock(home.run(name, "lock"), wait=0.5, busy=busy):
        own = sorted(own, key=lambda card: os.path.getmtime(cards.path(home, card.session)))
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as old, closing(database.connect(str(draft))) as new:
            with database.transaction(new):
                _salvage(old, new, own)
        os.link(path, kept)
        Path(f"{path}-journal").unlink(missing_ok=True)
        draft.replace(path)
        with Run(home, name, own[-1].project if own else os.getcwd()) as run:
            recording.catch_up(run)
            if own and own[-1].driver in ("run", "tmux") and not run.record.outcome:
                _recall_supervision(run, own[-1])
    return kept


def _recall_supervision(run: Run, card: Card) -> None:
    """The record is lost. Cards and checkpoints have all of it but the arguments for the host."""
    record, checkpoints = run.record, files.numbered(run.folder / "checkpoints")
    if record.mode == "assisted":
        record.mode, record.flags = "headless" if card.driver == "run" else "tty", card.flags
        record.counted = len(run.sessions)
    if checkpoints and json.loads(checkpoints[-1].read_bytes())["trigger"] == "done":
        record.outcome = "done"
    run.save()


def _salvage(old: sqlite3.Connection, new: sqlite3.Connection, own: list[Card]) -> None:
    for row in filter(None, _rows(old, "run")):
        new.execute("INSERT OR IGNORE INTO run SELECT ?1, ?2 WHERE json_valid(?2)", row)
    saved = {row[0]: row for row in _rows(old, "sessions") if row}
    known = {c.session: (c.session, c.transcript, 0, 0, c.cost, "", 0) for c in own if c.opened}
    has_gap = bool(known.keys() - saved.keys())
    sessions = (known | saved if has_gap else saved).values()
    new.executemany("INSERT OR IGNORE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?)", sessions)
    readable = {name for name, path, *_ in sessions if places.find_transcript(name, path)}
    for entry in _rows(old, "entries"):
        has_gap |= entry is None
        # Past a gap, a transcript gives the same entries again, and in their order.
        if entry and not (has_gap and entry[2] in readable):
            new.execute(f"INSERT OR IGNORE INTO entries VALUES ({', '.join('?' * 10)})", entry)


def _rows(db: sqlite3.Connection, table: str) -> Iterator[tuple[Any, ...] | None]:
    """None stands for a row that is lost. Each is fetched by itself, to get past a bad page."""
    number = missing = 0
    while missing < _MOST_MISSING:
        number += 1
        try:
            row = db.execute(f"SELECT * FROM {table} WHERE rowid = ?", (number,)).fetchone()
        except sqlite3.DatabaseError:
            row = None
        missing = 0 if row else missing + 1
        yield row
