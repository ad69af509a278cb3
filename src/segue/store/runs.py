"""A run's folder: its record and its sessions."""

from __future__ import annotations

import hashlib
import json
import os
import time
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from segue import files
from segue.display import whole
from segue.store import database
from segue.store.cards import Card
from segue.store.home import Home, is_name


@dataclass
class Record:
    project: str
    name: str = ""
    mode: str = "assisted"
    """`assisted`, `headless`, `tty` or `watch`."""
    created: float = field(default_factory=time.time)
    flags: dict[str, Any] = field(default_factory=dict)
    claude_args: list[str] = field(default_factory=list)

    outcome: str = ""
    reason: str = ""
    result: str = ""
    counted: int = 0
    """The sessions that count toward `max_sessions`."""
    elapsed: float = 0.0
    denied: list[str] = field(default_factory=list)
    waiting_until: float = 0.0

    pane: str = ""
    """Where it was watched, and whether with `--task`."""
    has_task: bool = False
    unfinished: bool = False


@dataclass(frozen=True)
class Session:
    id: str
    transcript: str
    started: float
    ended: float
    cost: float
    ending: str
    note_cost: float


def named_id(project: str, name: str) -> str:
    """The same name in the same folder is the same run."""
    digest = hashlib.sha256(os.fsencode(f"{project}\0{name}")).hexdigest()[:8]
    return f"{name if is_name(name) and len(name) <= 40 and name[0] != '-' else 'run'}-{digest}"


def ids(home: Home) -> list[str]:
    """Every run, the most recently active first."""
    found = [path.parent.name for path in Path(home.path("runs")).glob("*/run.db")]
    return sorted(found, key=lambda run: last_active(home, run), reverse=True)


def last_active(home: Home, run: str) -> float:
    """When hooks or a driver last worked for the run. Reading it does not count."""
    for name in ("events.jsonl", "run.db", ""):
        try:
            return os.path.getmtime(home.run(run, name))
        except FileNotFoundError:
            continue
    return 0.0


class Run:
    """An open run. With `project`, it is created if it does not exist."""

    def __init__(self, home: Home, run: str, project: str = "", wait: float = 10.0) -> None:
        self.home, self.id = home, run
        self.folder = Path(home.run(run))
        self.note_path = Path(home.note(run))
        if project:
            home.prepare()
            files.make_folder(self.folder)
        self.db = database.connect(str(self.folder / "run.db"), wait)
        self.record = Record(project)
        if not self.reload() and project:
            self.db.execute("INSERT OR IGNORE INTO run VALUES (1, ?)", (self._saved(),))

    def reload(self) -> bool:
        """Whether there is a record."""
        if row := self.db.execute("SELECT record FROM run").fetchone():
            known = {f.name for f in fields(Record)}
            self.record = Record(**{k: v for k, v in json.loads(row[0]).items() if k in known})
        return bool(row)

    def _saved(self) -> str:
        return json.dumps(asdict(self.record))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def save(self) -> None:
        self.db.execute("REPLACE INTO run VALUES (1, ?)", (self._saved(),))

    @property
    def is_supervised_now(self) -> bool:
        return files.is_locked(self.folder / "lock")

    @property
    def sessions(self) -> list[Session]:
        return [Session(*row) for row in self.db.execute("SELECT * FROM sessions ORDER BY rowid")]

    @property
    def cost(self) -> float:
        return float(self.db.execute("SELECT total(cost + note_cost) FROM sessions").fetchone()[0])

    def add_note_cost(self, cost: float) -> None:
        last = "rowid = (SELECT max(rowid) FROM sessions)"
        self.db.execute(f"UPDATE sessions SET note_cost = note_cost + ? WHERE {last}", (cost,))

    def add_session(self, session: str, transcript: str = "") -> None:
        self.db.execute(
            """INSERT INTO sessions (id, transcript, started) VALUES (?, ?, ?) ON CONFLICT (id)
            DO UPDATE SET transcript = excluded.transcript WHERE excluded.transcript != ''""",
            (session, whole(transcript), time.time()),
        )

    def set_cost(self, session: str, cost: float) -> None:
        self.db.execute(
            "UPDATE sessions SET cost = ?1 WHERE id = ?2 AND cost < ?1", (cost, session)
        )

    def end_session(self, session: str, ending: str) -> None:
        self.db.execute(
            "UPDATE sessions SET ended = ?, ending = ? WHERE id = ?",
            (time.time() if ending else 0, ending, session),
        )


def open_for(home: Home, card: Card, wait: float = 10.0) -> Run:
    """The card's run, which from now on knows of the card's session."""
    run = Run(home, card.run, card.project, wait)
    run.add_session(card.session, card.transcript)
    card.opened = True
    return run
