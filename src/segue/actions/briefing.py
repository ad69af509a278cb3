"""Gathers what a brief needs from outside the ledger, and has it compiled."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from segue import files
from segue.actions import measure, project, recording, resolve
from segue.config import Config
from segue.display import one_line
from segue.memory import brief, digest, note
from segue.memory.ledger import Ledger
from segue.memory.redaction import clean
from segue.memory.sections import Surroundings
from segue.store import bindings
from segue.store.cards import Card
from segue.store.runs import Run

_HOST_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


def budget(card: Card, config: Config) -> int:
    return config.brief_budget or brief.budget_for(measure.now(card).window.ceiling)


def compose(
    ledger: Ledger,
    folder: str,
    config: Config,
    size: int,
    lead: str = "",
    workflow: str = "",
    gaps: Sequence[str] = (),
) -> str:
    found = digest.gather(ledger)
    around = replace(_surroundings(found, folder, config), gaps=tuple(gaps))
    if workflow:
        from segue.actions import workflows  # YAML is slow to import.

        around = replace(around, workflow=workflows.for_brief(workflow, folder))
    return brief.compile_brief(found, around, size, lead)


def of_run(run: Run, card: Card, lead: str = "", most: int | None = None) -> str:
    config = resolve.config_of(run.home, card)
    size = budget(card, config)
    return compose(
        Ledger(run.db),
        card.project,
        config,
        min(size, most or size),
        lead,
        bindings.load(run.home, run.id),
        recording.gaps(run),
    )


def warning(gaps: Sequence[str]) -> str:
    """For the person, if the brief has any gaps."""
    if not gaps:
        return ""
    lacks = one_line("; ".join(gaps), 500)
    return f"The brief lacks {lacks}. Say again what matters of that, and see `segue doctor`."


def keep(run: Run, text: str) -> Path:
    """File a brief that a context is about to start from."""
    return files.add_numbered(run.folder / "briefs", ".md", text + "\n")


def _surroundings(found: digest.Digest, folder: str, config: Config) -> Surroundings:
    if not os.path.isdir(folder):
        return Surroundings(project=clean(folder))
    git = project.git_state(folder)
    names = dict.fromkeys((*_HOST_FILES, *config.foundation_files))
    named = note.paths(note.parse(found.notes[-1].text)) if found.notes else []
    known = [*found.changed, *found.read, *(git.changes if git else ())]
    there = [path for name in named if os.path.exists(path := os.path.join(folder, name))]
    return Surroundings(
        project=folder,
        git=clean(git.describe()) if git else "",
        foundation=tuple(name for name in names if os.path.isfile(os.path.join(folder, name))),
        missing=tuple(name for name in named if _is_missing(name, folder, known)),
        modified=_modified([*there, *found.changed] if found.notes else []),
    )


def _is_missing(name: str, folder: str, known: list[str]) -> bool:
    """Notes often give a file by the end of its path."""
    if os.path.exists(os.path.join(folder, name)):
        return False
    ending = "/" + name.removeprefix("./")
    if any(path.endswith(ending) and os.path.exists(path) for path in known):
        return False
    return name.startswith("/") or not project.tracks(folder, ending)


def _modified(paths: list[str]) -> dict[str, float]:
    return {path: os.path.getmtime(path) for path in paths if os.path.isfile(path)}
