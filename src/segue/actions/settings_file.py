"""Reading and writing one of the host's settings files, in the style that it has."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from segue import files, limits, rewriting
from segue.claude import settings

Settings = dict[str, Any]


def raw(path: Path) -> bytes | None:
    return rewriting.raw(path, limits.CONFIG_BYTES)


def parse(path: Path, data: bytes | None) -> Settings:
    return settings.parse(str(path), files.decode(data or b"", limits.CONFIG_BYTES, str(path)))


def read(path: Path) -> Settings:
    return parse(path, raw(path))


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
    rewriting.rewrite(path, limits.CONFIG_BYTES, lambda before: change(parse(path, before)))
