"""Other people's text, set so that it cannot pose as anyone else's."""

from __future__ import annotations

import re
from collections import Counter

from segue.display import one_line, visible

_HOST_TAG = re.compile(r"<(?=/?system-reminder)", re.IGNORECASE)
_VARYING = re.compile(r"\w*\d\w*")


def _safe(text: str) -> str:
    return _HOST_TAG.sub("‹", visible(text))


def quote(text: str) -> str:
    """Anything that is not the user's words. The host inlines no @path on such a line."""
    return "\n".join(f"> {line}".rstrip() for line in _safe(text).strip().splitlines() or [""])


def quote_line(text: str, width: int = 300) -> str:
    return quote(one_line(text[: width * 4], width))


def verbatim(label: str, text: str) -> str:
    """The user's words: after the label if they are one line, else in a fence they cannot close."""
    text = _safe(text)
    if len(text.splitlines()) <= 1:
        return f"{label}: {text.strip()}"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{label}:\n{fence}\n{text}\n{fence}"


def shape(text: str) -> str:
    """What is left of a line when its numbers and ids are gone."""
    return _VARYING.sub("#", text[:200])


def ends(text: str, size: int, name: str) -> str:
    """The two ends of `text`, in about `size` characters, and where to find the rest."""
    if len(text) <= size + 80:
        return text
    head, tail = text[: size // 2], text[-size // 2 :]
    return f"{head}\n{_gap(len(text) - len(head) - len(tail), name)}\n{tail}"


def excerpt(text: str, size: int, name: str) -> str:
    """Like `ends`, for a paste: lines that differ from the bulk are kept, wherever they are.

    A log repeats a few shapes of line, and what a person typed around or inside it does not.
    """
    lines = text.splitlines()
    if len(text) <= size + 80 or len(lines) < 8:
        return ends(text, size, name)
    starts = [shape(line)[:12] for line in lines]
    counts = Counter(starts)
    last = len(lines) - 1

    def rank(i: int) -> tuple[bool, int]:
        common = counts[starts[i]] > 2 or lines[i].startswith((" ", "\t")) or not lines[i]
        return common and 0 < i < last, min(i, last - i)

    kept: dict[int, str] = {}
    room = size
    for i in sorted(range(len(lines)), key=rank):
        line = ends(lines[i], size // 2, name)
        if len(line) + 6 <= room:
            kept[i] = line
            room -= len(line) + 6
        elif room < 40 or rank(i)[0]:
            break
    shown, pointer = [], _gap(len(text) - sum(map(len, kept.values())), name)
    for i in range(len(lines)):
        if i in kept:
            shown.append(kept[i])
        elif i == 0 or i - 1 in kept:
            shown.append(pointer)
            pointer = "[…]"
    return "\n".join(shown)


def _gap(size: int, name: str) -> str:
    return f"[… {size:,} characters left out: segue recall {name}]"
