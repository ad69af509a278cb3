"""A run's archive of notes. A handoff waits on this, so it leaves the database alone."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from segue import files, limits
from segue.memory.redaction import clean
from segue.store.home import FORGOTTEN, Home

if TYPE_CHECKING:
    from segue.memory.note import Status

NOT_UTF8 = "[This note was not UTF-8 text, so some of it is lost.]"


def take(home: Home, run: str) -> Status | Literal[""]:
    """Move the run's note to its archive, and return its status; nothing if there is none."""
    paths = (Path(home.note(run)), Path(home.sandboxed_note(run)), Path(home.offered_note(run)))
    try:
        with next(filter(Path.exists, paths), paths[0]).open("rb") as file:
            data, written = file.read(limits.NOTE_BYTES + 1), os.fstat(file.fileno()).st_mtime
    except FileNotFoundError:
        return ""
    from segue.memory import note  # Slow to import, and mostly there is no note.

    text = data[: limits.NOTE_BYTES].decode("utf-8-sig", "replace").strip()
    status = note.parse(text).status
    if len(data) > limits.NOTE_BYTES:
        text += f"\n[The rest was over the limit of {limits.NOTE_BYTES // limits.MB} MB.]"
    elif not is_text(data):
        text += f"\n{NOT_UTF8}"
    if text:
        add(home, run, text, written)
    for path in paths:
        path.unlink(missing_ok=True)
    return status if text else ""


def is_text(data: bytes) -> bool:
    return b"\0" not in data and data.decode("utf-8", "replace").encode() == data


def add(home: Home, run: str, text: str, written: float = 0.0) -> Path:
    """Its file's time says how much of the work it knows of."""
    stored = clean(text)
    if os.path.exists(home.path(FORGOTTEN)):
        from segue.store import forgotten  # Slow to import.

        stored = forgotten.load(home).scrub(stored)
    return files.add_numbered(Path(home.run(run, "notes")), ".md", stored + "\n", written)
