"""Editing one of the host's settings files, without losing anyone else's edit."""

from __future__ import annotations

import codecs
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from segue import files, limits
from segue.claude import settings
from segue.errors import SegueError

Settings = dict[str, Any]


def raw(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return file.read(limits.CONFIG_BYTES + 1)
    except FileNotFoundError:
        return None


def parse(path: Path, data: bytes | None) -> Settings:
    return settings.parse(str(path), files.decode(data or b"", limits.CONFIG_BYTES, str(path)))


def read(path: Path) -> Settings:
    return parse(path, raw(path))


def is_writable(path: Path) -> bool:
    """A file marked read-only is left alone, even by root."""
    target = path.resolve()
    folder = next(folder for folder in target.parents if folder.exists())
    things = [folder, target] if target.exists() else [folder]
    return all(os.access(thing, os.W_OK) and thing.stat().st_mode & 0o222 for thing in things)


def render(chosen: Settings, like: bytes | None) -> bytes:
    """With the indent, line ends and BOM of `like`."""
    like = like or b""
    indent = re.search(rb'\n([ \t]+)"', like)
    text = json.dumps(chosen, indent=indent[1].decode() if indent else 2, ensure_ascii=False) + "\n"
    data = text.replace("\n", "\r\n" if b"\r\n" in like else "\n").encode(
        "utf-8", "backslashreplace"
    )
    return codecs.BOM_UTF8 * like.startswith(codecs.BOM_UTF8) + data


def edit(path: Path, change: Callable[[Settings], bytes | None]) -> None:
    """Replace the file with what `change` makes of it, or remove it for None."""
    for _ in range(5):
        before = raw(path)
        after = change(parse(path, before))
        if raw(path) != before:
            continue
        if after is None:
            path.unlink(missing_ok=True)
        elif after != before:
            files.replace(path, after)
        return
    raise SegueError(f"{path} keeps changing. Close whatever is writing it, and try again.")
