"""Registering the plugin and the status line with the host, and undoing that."""

from __future__ import annotations

import difflib
import json
import shlex
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from segue import files, rewriting
from segue.actions import settings_file
from segue.actions.settings_file import Settings
from segue.claude import edge, places, plugins, settings
from segue.errors import SegueError
from segue.plugin import writer
from segue.store import installs
from segue.store.home import Home
from segue.store.installs import Install

PLUGIN = f"{writer.NAME}@{writer.NAME}"
_REGISTERED = {"enabledPlugins": PLUGIN, "extraKnownMarketplaces": writer.NAME}


@dataclass(frozen=True)
class Target:
    """The user's settings, or with `for_project` the project's local ones, which git ignores."""

    home: Home
    folder: str
    for_project: bool

    @property
    def path(self) -> Path:
        return Path(places.settings_files(self.folder)[2 if self.for_project else 0])

    @property
    def scope(self) -> tuple[str, str]:
        return "--scope", "local" if self.for_project else "user"


def chained(entry: object) -> str | None:
    """The command that Segue's status line passes on to; None if `entry` is not Segue's."""
    try:
        words = shlex.split(edge.text(edge.table(entry).get("command")))
    except ValueError:
        return None
    is_ours = words[3:4] and words[3].endswith("/plugin/hook.sh") and words[4:5] == ["statusline"]
    return "".join(words[5:6]) if is_ours else None


def status_line(home: Home, entry: object) -> dict[str, Any]:
    """Segue's entry, showing whatever `entry` showed as well."""
    theirs = chained(entry)
    theirs = edge.text(edge.table(entry).get("command")) if theirs is None else theirs
    command = shlex.join(writer.status_command(home.root, theirs))
    return edge.table(entry) | {"type": "command", "command": command}


def _with_status_line(target: Target, chosen: Settings) -> Settings:
    below = places.settings_files(target.folder)[:2] if target.for_project else []
    entries = [layer.get("statusLine") for layer in (*map(settings.read, below), chosen)]
    shown = next((entry for entry in reversed(entries) if entry), None)
    return chosen | {"statusLine": status_line(target.home, shown)}


def _installed(target: Target, chosen: Settings) -> Settings:
    source = {"source": {"source": "directory", "path": str(writer.folder(target.home.root))}}
    added = {
        key: edge.table(chosen.get(key)) | {name: value}
        for (key, name), value in zip(_REGISTERED.items(), (True, source), strict=True)
    }
    return _with_status_line(target, chosen | added)


def preview(target: Target) -> str:
    before = settings_file.read(target.path)
    sides = (before, _installed(target, before))
    old, new = (json.dumps(side, indent=2).splitlines() for side in sides)
    lines = difflib.unified_diff(old, new, str(target.path), str(target.path), lineterm="", n=0)
    return "\n".join(lines)


class ReadOnly(SegueError):
    def __init__(self, target: Target) -> None:
        super().__init__(f"{target.path} is read-only. Add the settings above to it yourself.")
        self.to_add = json.dumps(_installed(target, {}), indent=2)


def install(target: Target, host: str, *, auto: bool) -> Install:
    home, path = target.home, target.path
    before = settings_file.raw(path)
    chosen = settings_file.parse(path, before)
    home.prepare()
    with files.Lock(home.path("install.lock"), wait=120):
        plugin = str(writer.write(home.root))
        is_repeat = str(path) in installs.load(home) or PLUGIN in str(chosen)
        record = _remember(target, before, chosen, auto=auto)
        if _installed(target, chosen) != chosen and not rewriting.is_writable(path):
            raise ReadOnly(target)
        if rewriting.is_writable(path):
            files.make_folder(path.parent)
            plugins.command(host, target.folder, "marketplace", "add", plugin, *target.scope)
            plugins.command(host, target.folder, "install", PLUGIN, *target.scope)
            if is_repeat:
                plugins.command(host, target.folder, "update", PLUGIN, *target.scope, check=False)
            settings_file.edit(path, lambda now: _rendered(_installed(target, now), chosen, before))
    return record


def _rendered(wanted: Settings, chosen: Settings, before: bytes | None) -> bytes | None:
    """The host's commands can reorder a file in which they change nothing."""
    return before if wanted == chosen else settings_file.render(wanted, before)


def _remember(target: Target, before: bytes | None, chosen: Settings, *, auto: bool) -> Install:
    """Written before anything is changed, so that an install which is killed can be undone."""
    home, known = target.home, installs.load(target.home)
    record = known.get(str(target.path))
    if before is not None and (record is None or _installed(target, chosen) != chosen):
        files.make_folder(home.path("backups"))
        copy = home.path("backups", f"{time.time_ns()}-{target.path.name}")
        files.replace(copy, before)
    else:
        copy = ""
    record = record or Install(str(target.path), target.folder * target.for_project, backup=copy)
    if chained(chosen.get("statusLine")) is None:
        record.status_line = chosen.get("statusLine")
    record.auto = auto
    installs.save(home, known | {record.settings: record})
    return record


def uninstall(target: Target, host: str | None) -> bool:
    """Whether there was anything to undo."""
    home, path = target.home, target.path
    before = settings_file.raw(path)
    chosen = settings_file.parse(path, before)
    record = installs.load(home).get(str(path))
    if record is None and _restored(chosen, Install(""), chosen) == chosen:
        return False
    if not rewriting.is_writable(path):
        raise SegueError(f"{path} is read-only. Remove its three entries for Segue yourself.")
    home.prepare()
    with files.Lock(home.path("install.lock"), wait=120):
        for arguments in (
            (("uninstall", PLUGIN), ("marketplace", "remove", writer.NAME)) if host else ()
        ):
            plugins.command(str(host), target.folder, *arguments, *target.scope, check=False)
        if path.parent.is_dir():
            settings_file.edit(path, lambda now: _put_back(path, now, record, before))
        installs.save(home, {k: v for k, v in installs.load(home).items() if k != str(path)})
    return True


def _put_back(
    path: Path, now: Settings, record: Install | None, like: bytes | None
) -> bytes | None:
    first = settings_file.raw(Path(record.backup)) if record and record.backup else None
    original = settings_file.parse(path, first)
    restored = _restored(now, record or Install(""), original)
    # Where nothing else has changed meanwhile, the very bytes come back.
    if record and restored == original and (first is not None or not path.is_symlink()):
        return first
    return settings_file.render(restored, like)


def _restored(now: Settings, record: Install, original: Settings) -> Settings:
    restored = dict(now)
    for key, name in _REGISTERED.items():
        if isinstance(now.get(key), dict):
            restored[key] = {k: v for k, v in now[key].items() if k != name}
            if not restored[key] and key not in original:
                del restored[key]
    if (theirs := chained(now.get("statusLine"))) is not None:
        # With the record lost, the entry itself still says what it was chained to.
        guessed = theirs and not record.settings and now["statusLine"] | {"command": theirs}
        restored["statusLine"] = record.status_line or guessed
        if not restored["statusLine"]:
            del restored["statusLine"]
    return restored
