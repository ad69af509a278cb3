"""A run's folder: its record, its sessions and its numbered files."""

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
    note_cost: float = 0.0
    denied: list[str] = field(default_factory=list)
    waiting_until: float = 0.0


@dataclass(frozen=True)
class Session:
    id: str
    transcript: str
    started: float
    ended: float
    cost: float
    ending: str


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
    for name in ("events.jsonl", "run.db"):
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
        row = self.db.execute("SELECT record FROM run").fetchone()
        known = {f.name for f in fields(Record)}
        saved = json.loads(row[0]) if row else {"project": project}
        self.record = Record(**{key: value for key, value in saved.items() if key in known})
        if project and not row:
            self.save()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def save(self) -> None:
        self.db.execute("REPLACE INTO run VALUES (1, ?)", (json.dumps(asdict(self.record)),))

    @property
    def is_supervised_now(self) -> bool:
        return files.is_locked(self.folder / "lock")

    @property
    def sessions(self) -> list[Session]:
        return [Session(*row) for row in self.db.execute("SELECT * FROM sessions ORDER BY rowid")]

    @property
    def cost(self) -> float:
        return sum(session.cost for session in self.sessions) + self.record.note_cost

    def add_session(self, session: str, transcript: str = "") -> None:
        self.db.execute(
            """INSERT INTO sessions (id, transcript, started) VALUES (?, ?, ?) ON CONFLICT (id)
            DO UPDATE SET transcript = excluded.transcript WHERE excluded.transcript != ''""",
            (session, whole(transcript), time.time()),
        )

    def set_cost(self, session: str, cost: float) -> None:
        self.db.execute("UPDATE sessions SET cost = ?1 WHERE id = ?2 AND cost < ?1", (cost, session))

    def end_session(self, session: str, ending: str) -> None:
        self.db.execute(
            "UPDATE sessions SET ended = ?, ending = ? WHERE id = ?",
            (time.time() if ending else 0, ending, session),
        )

    def numbered(self, folder: str) -> list[Path]:
        found = (path for path in (self.folder / folder).glob("*.*") if path.stem.isdecimal())
        return sorted(found, key=lambda path: int(path.stem))

    def add_numbered(self, folder: str, suffix: str, text: str) -> Path:
        """Write the next of `001.md`, `002.md` and so on."""
        files.make_folder(self.folder / folder)
        with files.Lock(self.folder / folder):
            last = max((int(path.stem) for path in self.numbered(folder)), default=0)
            path = self.folder / folder / f"{last + 1:03}{suffix}"
            files.replace(path, whole(text).encode())
        return path
