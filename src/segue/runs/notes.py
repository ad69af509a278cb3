"""A run's archive of notes. A handoff waits on this, so it leaves the database alone."""

import os
from pathlib import Path
from typing import Literal

from segue import files, limits
from segue.memory import note
from segue.memory.redaction import clean
from segue.store.home import Home


def take(home: Home, run: str) -> note.Status | Literal[""]:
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
        archived = add(Path(home.run(run)), text)
        os.utime(archived, (written, written))
    path.unlink(missing_ok=True)
    return note.parse(text).status if text else ""


def add(folder: Path, text: str) -> Path:
    return files.add_numbered(folder / "notes", ".md", clean(text) + "\n")
