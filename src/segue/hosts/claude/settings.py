"""What the host's settings and environment say."""

import json
import os
from typing import Any

from segue import files, limits
from segue.config import PERMISSION_MODES
from segue.errors import SegueError
from segue.hosts.claude import edge, places

_SMALLEST_WINDOW = 100_000
_NOT_FROM_A_PROJECT = ("auto", "bypassPermissions")
"""The host ignores these modes in a project's settings, which come with a clone."""


def parse(path: str, text: str) -> dict[str, Any]:
    try:
        settings = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise SegueError(
            f"{path}, line {error.lineno}, is not valid JSON. Look for a comment or a trailing "
            "comma there, and remove it."
        ) from None
    except RecursionError:
        raise SegueError(f"{path} is nested too deeply to be settings. Mend it.") from None
    if not isinstance(settings, dict):
        raise SegueError(f"{path} does not hold a JSON object. Mend it, or remove it.")
    return settings


def read(path: str) -> dict[str, Any]:
    """One settings file. The host skips a file that it cannot read, so this does too."""
    try:
        return parse(path, files.read_text(path, limits.CONFIG_BYTES))
    except (OSError, SegueError):
        return {}


def _layers(project: str) -> list[dict[str, Any]]:
    return [read(path) for path in places.settings_files(project)]


def given(project: str, arguments: list[str]) -> dict[str, Any]:
    """What `--settings` among the host's arguments says: JSON, or the path of a file."""
    from segue.hosts.claude import launch  # Slow to import, and only a run has arguments.

    found: dict[str, Any] = {}
    for value in launch.take(arguments, "--settings")[0]:
        inline = value.lstrip().startswith("{")
        found |= parse("--settings", value) if inline else read(os.path.join(project, value))
    return found


def merged(project: str) -> dict[str, Any]:
    return {key: value for layer in _layers(project) for key, value in layer.items()}


def default_permission_mode(project: str, arguments: list[str]) -> str:
    """The mode that the host will take from its settings, if any."""
    user, shared, local, managed = _layers(project)
    found = ""
    for layer in (user, shared, local, given(project, arguments), managed):
        mode = edge.table(layer.get("permissions")).get("defaultMode")
        is_projects = layer is shared or layer is local
        if mode in PERMISSION_MODES and not (is_projects and mode in _NOT_FROM_A_PROJECT):
            found = mode
    return found


def compaction(project: str) -> dict[str, Any]:
    """The arguments of `Compaction`, in a form that a session can keep."""
    chosen = merged(project)
    env: dict[str, object] = dict(os.environ)
    for layer in _layers(project):
        env |= edge.table(layer.get("env"))

    def number(name: str) -> int:
        value = str(env.get(name, "")).strip()
        return int(value) if value.isdecimal() and len(value) < 10 else 0

    def is_on(name: str) -> bool:
        return str(env.get(name, "")).lower() in ("1", "true", "yes", "on")

    pinned = number("CLAUDE_CODE_AUTO_COMPACT_WINDOW")
    window = pinned or edge.count(chosen.get("autoCompactWindow"))
    off = is_on("DISABLE_AUTO_COMPACT") or is_on("DISABLE_COMPACT")
    return {
        "window": window and max(window, _SMALLEST_WINDOW),
        "source": "environment" if pinned else "settings",
        "enabled": not off and chosen.get("autoCompactEnabled") is not False,
        "max_output": number("CLAUDE_CODE_MAX_OUTPUT_TOKENS"),
        "percent": number("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"),
        "small_models": is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT"),
    }
