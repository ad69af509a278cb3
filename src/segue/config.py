"""Settings: flags, then the environment, the project's file, the user's, and the defaults."""

from __future__ import annotations

import contextlib
import math
import os
import re
import sys
import time
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import platformdirs

from segue import files, limits
from segue.agents import AGENTS
from segue.display import typing_slip
from segue.errors import SegueError, UsageError

PROJECT_FILE = ".segue.toml"
_COMMENT = re.compile(r"""\s*(#(?!.*(?:'{3}|"{3})).*)?""")
"""Or a blank line. One with three quotes could be the end of a string, with keys after it."""
PERMISSION_MODES = (
    "acceptEdits",
    "auto",
    "bypassPermissions",
    "default",
    "dontAsk",
    "manual",
    "plan",
)


def _number(value: object, units: Mapping[str, int], expected: str) -> float:
    text = str(value).strip().lower().replace("_", "")
    if re.fullmatch(r"[1-9]\d{0,2}([, ]\d{3})+", text):
        text = re.sub("[, ]", "", text)
    match = re.fullmatch(r"((?:\d*\.)?\d+(?:e[+-]?\d+)?)\s*([a-z]*)", text)
    if not match or match[2] not in units or not math.isfinite(float(match[1])):
        raise ValueError(expected)
    return float(match[1]) * units[match[2]]


def token_count(value: object) -> int:
    expected = "a number of tokens, such as 175000 or 175k"
    number = round(_number(value, {"": 1, "k": 1000, "m": 1_000_000}, expected), 3)
    # 175.000 is a thousands separator to many people, and a decimal point to TOML.
    if not 1 <= number <= 10**9 or number % 1 or re.fullmatch(r"\d{1,3}\.\d+", str(value)):
        raise ValueError(expected)
    return int(number)


def bound(value: object) -> float:
    """A share of the window, as a float up to 1.0, or a number of tokens, as an int."""
    expected = 'a percentage such as "70%", or a number of tokens such as 175000'
    text = str(value).strip()
    number = _number(text.removesuffix("%"), {"": 1, "k": 1000, "m": 1_000_000}, expected)
    if text.endswith("%") or 1 <= number <= 100:
        number /= 100
    elif number > 100:
        return token_count(value)
    if not 0 < number <= 1:
        raise ValueError(expected)
    return number


def seconds(value: object) -> float:
    units = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604_800}
    return _number(value, units, "a number of seconds, or a time such as 90m or 8h")


def _dollars(value: object) -> float:
    return _number(str(value).strip().removeprefix("$"), {"": 1}, "dollars, such as 20 or 7.50")


def _whole(least: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        expected = f"a whole number, {least} or more"
        number = _number(value, {"": 1, "k": 1000}, expected)
        if number % 1 or number < least:
            raise ValueError(expected)
        return int(number)

    return parse


def _choice(*choices: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        for choice in choices:
            if choice.lower() == str(value).strip().lower():
                return choice
        raise ValueError("one of " + ", ".join(choices))

    return parse


def _switch(value: object) -> bool:
    yes, no = ("true", "yes", "on", "1"), ("false", "no", "off", "0")
    return _choice(*yes, *no)(value) in yes


def _text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError("text in quotes")
    return value.strip()


def _model(value: object) -> str:
    if (name := _text(value)).startswith("-"):
        raise ValueError("the name of a model")
    return name


def _words(value: object) -> list[str]:
    if isinstance(value, list):
        return [_text(item) for item in value]
    import shlex

    try:
        return shlex.split(_text(value))
    except ValueError:
        raise ValueError('a list of arguments, such as ["--model", "x"]') from None


def _paths(value: object) -> list[str]:
    items = value if isinstance(value, list) else _text(value).split(",")
    if len(items) > limits.CONFIG_PATHS:
        raise ValueError(f"at most {limits.CONFIG_PATHS} paths")
    return [path for item in items if (path := _text(item))]


class Key(NamedTuple):
    parse: Callable[[object], Any]
    help: str
    personal: bool = False
    """Refused in a project's file, which comes with a clone."""


KEYS = {
    "window": Key(token_count, "The compaction window in tokens. Found by itself when unset."),
    "criticality": Key(_choice("C1", "C2", "C3", "C4"), "Selects the default bounds."),
    "low": Key(bound, "The LOW bound, in percent or tokens."),
    "warning": Key(bound, "The WARNING bound."),
    "critical": Key(bound, "The CRITICAL bound."),
    "emergency": Key(bound, "The EMERGENCY bound."),
    "model": Key(_model, "Claude Code's model for `segue run`. The flag sets the first agent's."),
    "permission_mode": Key(_choice(*PERMISSION_MODES), "The permission mode of a run.", True),
    "max_sessions": Key(_whole(1), "The most sessions in a run."),
    "max_cost": Key(_dollars, "The most dollars for a whole run."),
    "max_time": Key(seconds, "The most time for a whole run."),
    "patience": Key(_whole(0), "Sessions in a row without progress that end a run; 0 is off."),
    "idle_timeout": Key(seconds, "Silence after which a turn is interrupted; 0 is off."),
    "session_timeout": Key(seconds, "Time after which a session is handed off; 0 is off."),
    "retries": Key(_whole(0), "Errors in a row that a run tries again after."),
    "agent_wait": Key(seconds, "How long a run waits for background agents."),
    "resume_interrupted": Key(seconds, "In a terminal, resume this long after an interruption."),
    "until": Key(_text, "A command that must pass before a run is done.", True),
    "notify": Key(_text, "A command to run when a run ends or needs a person.", True),
    "agent": Key(_choice(*AGENTS), "The agent that a run uses: `claude` or `codex`.", True),
    "fallback": Key(_choice(*AGENTS, "none"), "The agent that goes on at a usage limit.", True),
    "fallback_after": Key(seconds, "A limit that resets sooner is waited out.", True),
    "claude": Key(_text, "The Claude Code program.", True),
    "codex": Key(_text, "The Codex program.", True),
    "claude_args": Key(_words, "Its arguments, in a run that gives it none after `--`.", True),
    "codex_args": Key(_words, "The same for Codex.", True),
    "brief_budget": Key(_whole(1), "The most characters in a brief. Sized by itself when unset."),
    "note_model": Key(_model, "The model that writes a missing note, or `off`."),
    "foundation_files": Key(_paths, "Files that a brief names, beside `CLAUDE.md`."),
    "workflow_file": Key(_text, "The workflow's file. Unset, the one that is ACTIVE."),
    "auto": Key(_switch, "Automatic handoffs in ordinary sessions. Unset, as installed.", True),
    "handoff": Key(_choice("in-place", "clear"), "How automatic mode cuts: `in-place` or `clear`."),
    "note_wait": Key(seconds, "How long a cut in automatic mode waits for a missing note."),
    "recall_hint": Key(_switch, "Tell a new session that the repository has earlier runs."),
    "ascii": Key(_switch, "Draw the status line in ASCII."),
    "categories": Key(_switch, "Add a second status line with what fills the context."),
    "status_wait": Key(seconds, "How long your own status line is waited for."),
    "keep_days": Key(_whole(0), "Runs idle for longer are removed; 0 is off.", True),
    "keep_megabytes": Key(_whole(0), "The oldest runs are removed above this; 0 is off.", True),
}

ALIASES = {"CTX_WARN_TOKENS": "warning", "CTX_CRITICAL_TOKENS": "critical"}
_KEEP_EVERYTHING = {"keep_days": 0, "keep_megabytes": 0}
"""Stands in for limits that could not be read, since a default would delete on a guess."""


class Config(NamedTuple):
    window: int | None = None
    criticality: str = "C2"
    low: float | None = None
    warning: float | None = None
    critical: float | None = None
    emergency: float | None = None
    model: str = ""
    permission_mode: str = ""
    max_sessions: int = 10
    max_cost: float | None = None
    max_time: float | None = None
    patience: int = 3
    idle_timeout: float = 600
    session_timeout: float = 0
    retries: int = 10
    agent_wait: float = 1800
    resume_interrupted: float | None = None
    until: str = ""
    notify: str = ""
    agent: str = "claude"
    fallback: str = "none"
    fallback_after: float = 180
    claude: str = "claude"
    codex: str = "codex"
    claude_args: tuple[str, ...] = ()
    codex_args: tuple[str, ...] = ()
    brief_budget: int | None = None
    note_model: str = "haiku"
    foundation_files: tuple[str, ...] = ("session-state.md", "current-priorities.md")
    workflow_file: str = ""
    auto: bool | None = None
    handoff: str = "in-place"
    note_wait: float = 30
    recall_hint: bool = True
    ascii: bool = False
    categories: bool = False
    status_wait: float = 1.5
    keep_days: int = 90
    keep_megabytes: int = 2000

    @property
    def bounds(self) -> list[float | None]:
        return [self.low, self.warning, self.critical, self.emergency]

    def arguments(self, agent: str) -> tuple[str, ...]:
        return self.codex_args if agent == "codex" else self.claude_args


def parse(key: str, value: object, where: str, how: Callable[[object], Any] | None = None) -> Any:
    try:
        return (how or KEYS[key].parse)(value)
    except ValueError as error:
        raise UsageError(f"{where} is {str(value)[:60]!r}. It must be {error}.") from None


def parse_flags(**given: object) -> dict[str, Any]:
    return {
        key: parse(key, value, "--" + key.replace("_", "-"))
        for key, value in given.items()
        if value is not None
    }


def parse_run_flags(given: Mapping[str, object]) -> dict[str, Any]:
    """A run's flags for its bounds take only tokens, and have names of their own."""
    bounds = {"warn_tokens": "warning", "critical_tokens": "critical"}
    return parse_flags(**{name: given[name] for name in given.keys() - bounds}) | {
        key: parse(key, value, "--" + name.replace("_", "-"), token_count)
        for name, key in bounds.items()
        if (value := given.get(name)) is not None
    }


def moment(since: str) -> float:
    """A date, or a time before now."""
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(since.strip()).timestamp()
    try:
        return time.time() - seconds(since)
    except ValueError:
        raise UsageError(f"--since is {since[:60]!r}. Give 12h, 3d or 2026-12-24, say.") from None


def user_files(home: str) -> list[Path]:
    """Where the user's file may be. The first that exists counts."""
    return [Path(folder, "config.toml") for folder in dict.fromkeys([home, *_user_folders()])]


def _user_folders() -> list[str]:
    if sys.platform != "darwin":
        return [platformdirs.user_config_dir("segue")]
    # Only some versions of platformdirs follow XDG on a Mac, so the file can be in either place.
    folders = ["~/Library/Application Support", "~/.config"]
    if os.path.isabs(xdg := os.getenv("XDG_CONFIG_HOME", "").strip()):
        folders.insert(0, xdg)
    return [os.path.join(os.path.expanduser(folder), "segue") for folder in folders]


def project_files(project: str) -> list[Path]:
    """Where the project's file may be: here, or above as far as the top of the repository."""
    folders = [Path(project), *Path(project).parents]
    top = next((i for i, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    return [folder / PROJECT_FILE for folder in folders[: top + 1]]


def load(home: str, project: str, flags: Mapping[str, Any] | None = None) -> Config:
    config, faults = salvage(home, project, flags)
    if faults:
        raise faults[0]
    return config


def salvage(
    home: str, project: str, flags: Mapping[str, Any] | None = None
) -> tuple[Config, list[SegueError | OSError]]:
    """The config without any file or variable that is faulty, and what is wrong with those."""
    values: dict[str, Any] = {}
    faults: list[SegueError | OSError] = []
    for paths, trusted in ((user_files(home), True), (project_files(project), False)):
        try:
            if path := next(filter(_is_there, paths), None):
                values |= _read(path, trusted=trusted)
        except (SegueError, OSError) as error:
            faults.append(error)
            if trusted:
                values |= _KEEP_EVERYTHING
    variables = [(name, key, token_count) for name, key in ALIASES.items()]
    for name, key, how in (*variables, *((f"SEGUE_{k.upper()}", k, KEYS[k].parse) for k in KEYS)):
        try:
            if text := os.getenv(name, "").strip():
                values[key] = parse(key, text, name, how)
        except SegueError as error:
            faults.append(error)
            if key in _KEEP_EVERYTHING:
                values[key] = 0
    return build(values | dict(flags or {})), faults


def _is_there(path: Path) -> bool:
    """A broken link is a file that cannot be read, not one that is absent."""
    return path.is_file() or (path.is_symlink() and not path.exists())


def build(values: Mapping[str, Any]) -> Config:
    known: dict[str, Any] = {key: value for key, value in values.items() if key in KEYS}
    known |= {key: tuple(value) for key, value in known.items() if isinstance(value, list)}
    return Config(**known)


def _read(path: Path, *, trusted: bool) -> dict[str, Any]:
    values = {}
    for written, value in _table(path).items():
        key = written.lower().replace("-", "_")
        if key not in KEYS:
            raise UsageError(f"{path} has an unknown key, {written[:60]!r}. {_hint(key, value)}")
        if KEYS[key].personal and not trusted:
            raise UsageError(
                f"{path} sets {key}, which a project's file may not. Move it to your own "
                "config.toml, or use the flag."
            )
        values[key] = parse(key, value, f"{key} in {path}")
    if not trusted:
        _stay_inside(path, "foundation_files", values.get("foundation_files", []))
        if workflow := values.get("workflow_file"):
            _stay_inside(path, "workflow_file", [workflow])
            values["workflow_file"] = str(path.parent / workflow)
    return values


def _table(path: Path) -> dict[str, Any]:
    import tomllib  # Slow to import, and many people have no such file.

    lines = re.split(r"\r\n?|\n", files.read_text(path, limits.TOML_BYTES))
    # tomllib's time and memory grow with the square of the parts in a dotted key.
    settings = [line for line in lines if not _COMMENT.fullmatch(line)]
    if len(settings) > limits.TOML_LINES or "".join(settings).count(".") > limits.TOML_DOTS:
        raise UsageError(
            f"{path} is over the limit of {limits.TOML_LINES} lines or {limits.TOML_DOTS} dots, "
            "not counting lines of comment. Make it smaller."
        )
    try:
        return tomllib.loads("\n".join(lines))
    except (ValueError, RecursionError) as error:
        at = re.search(r"at line (\d+)", str(error))
        fix = typing_slip(lines[int(at[1]) - 1 if at else -1]) or "Text and 70% need quotes."
        raise UsageError(f"{path} is not valid TOML: {error}. {fix}") from None


def _hint(key: str, value: object) -> str:
    if isinstance(value, dict):
        return "Keys go at the top of the file, with no [section]."
    import difflib  # Slow to import, and every session start reads the config.

    close = difflib.get_close_matches(key, KEYS, n=1, cutoff=0.5)
    return f"Did you mean {close[0]!r}?" if close else f"The keys are {', '.join(KEYS)}."


def _stay_inside(source: Path, key: str, paths: list[str]) -> None:
    root = source.parent.resolve()
    for path in paths:
        if len(path) > limits.PATH_CHARS:
            raise UsageError(
                f"{key} in {source} has a path over the limit of {limits.PATH_CHARS} characters. "
                "Remove it."
            )
        absolute = PurePath(path).is_absolute() or path.startswith("~")
        if absolute or not (root / path).resolve().is_relative_to(root):
            raise UsageError(f"{key} in {source} points outside the project. Remove {path!r}.")
