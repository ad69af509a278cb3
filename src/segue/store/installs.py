"""Where Segue is installed, and what is needed to undo each install."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from segue import files
from segue.store.home import Home


@dataclass
class Install:
    settings: str
    project: str = ""
    """Empty for the user's own settings."""
    auto: bool = False
    backup: str = ""
    """The settings as they were before the first install; empty if there was no file."""
    status_line: Any = None
    """The entry that Segue's replaced in that file."""


def load(home: Home) -> dict[str, Install]:
    """By the path of the settings file."""
    try:
        saved = json.loads(Path(home.path("installs.json")).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return {}
    known = {field.name for field in fields(Install)}
    return {one["settings"]: Install(**{k: one[k] for k in known & set(one)}) for one in saved}


def save(home: Home, installs: dict[str, Install]) -> None:
    text = json.dumps([asdict(install) for install in installs.values()], indent=2)
    files.replace(home.path("installs.json"), text.encode() + b"\n")


def covering(home: Home, project: str) -> Install | None:
    """The project's own install, else the user's."""
    by_project = {install.project: install for install in load(home).values()}
    above = (str(folder) for folder in (Path(project), *Path(project).parents))
    return next((by_project[key] for key in (*above, "") if key in by_project), None)
