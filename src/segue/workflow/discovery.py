"""Which of a project's files is its active workflow, and which tracker goes with it."""

import re
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

from segue import limits, rewriting
from segue.errors import SegueError
from segue.workflow import file, state, tracker

_SAYS_ACTIVE = re.compile(r"status\W{1,40}active", re.IGNORECASE)


def active(candidates: Iterable[Path]) -> tuple[list[Path], list[SegueError]]:
    """Those that are active, and the faults of those that may be."""
    found, faults = [], []
    for path in candidates:
        # Projects keep dozens of finished ones, and parsing each takes a fifth of a second.
        data = rewriting.raw(path, limits.WORKFLOW_BYTES) or b""
        if _SAYS_ACTIVE.search(
            normalize("NFKC", data.replace(b"\0", b"").decode("utf-8", "replace"))
        ):
            try:
                if state.of(file.read(path)).is_active:
                    found.append(path)
            except SegueError as error:
                faults.append(error)
    return found, faults


def open_items(workflow: Path, project: Path) -> list[str]:
    """From the nearest tracker, beside the workflow's file or above it in the project."""
    top = project if workflow.is_relative_to(project) else workflow.parent
    for path in (folder / "WORKTRACKER.md" for folder in workflow.parents):
        if path.is_file() and path.resolve().is_relative_to(top.resolve()):
            data = rewriting.raw(path, limits.WORKFLOW_BYTES) or b""
            if data.startswith((b"\xff\xfe", b"\xfe\xff")):
                return ["(It is not UTF-8 text, so its items are not listed.)"]
            return tracker.open_items(data.decode("utf-8-sig", "replace"))
        if path.parent == top:
            break
    return []
