"""A run's SQLite file: its schema, and how an older one is brought up to date."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from segue.errors import SegueError

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE run (id INTEGER PRIMARY KEY CHECK (id = 1), record TEXT NOT NULL)",
        """CREATE TABLE sessions (
            id TEXT PRIMARY KEY, transcript TEXT NOT NULL, started REAL NOT NULL,
            ended REAL NOT NULL DEFAULT 0, cost REAL NOT NULL DEFAULT 0,
            ending TEXT NOT NULL DEFAULT '', note_cost REAL NOT NULL DEFAULT 0)""",
        "CREATE TABLE cursors (path TEXT PRIMARY KEY, offset INTEGER NOT NULL)",
        """CREATE TABLE entries (
            id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, session TEXT NOT NULL,
            at REAL NOT NULL, kind TEXT NOT NULL, ref TEXT NOT NULL, state TEXT NOT NULL,
            rewound INTEGER NOT NULL DEFAULT 0, subject TEXT NOT NULL, text TEXT NOT NULL)""",
        "CREATE INDEX entries_by_kind ON entries (kind)",
        "CREATE INDEX entries_by_ref ON entries (kind, ref)",
    ),
)
"""Step N takes a database from `user_version` N to N + 1. A released step never changes."""


def connect(path: str, wait: float = 10.0) -> sqlite3.Connection:
    """Open `path`, or with an empty path a database that vanishes when it is closed."""
    if path and not os.path.exists(path):
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    db = sqlite3.connect(path, timeout=wait, isolation_level=None)
    try:
        if _version(db, path) < len(MIGRATIONS):
            with transaction(db):
                for step in MIGRATIONS[_version(db, path) :]:
                    for statement in step:
                        db.execute(statement)
                db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
    except BaseException:
        db.close()
        raise
    return db


def _version(db: sqlite3.Connection, path: str) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise SegueError(f"{path} was written by a newer Segue. Upgrade Segue to open it.")
    return version


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield
