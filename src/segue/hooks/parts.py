"""A brief in numbered parts, each within what the host passes on from one hook."""

from __future__ import annotations

from segue import texts
from segue.actions import briefing
from segue.limits import PARTS
from segue.store.cards import Card
from segue.store.runs import Run

_PART = 9600
"""The host's limit is 10,000, counted in UTF-16 units, and each part gets a label."""


def of_brief(run: Run, card: Card, *, lead: str = "", before: str = "") -> tuple[list[str], str]:
    """The parts, and the brief that they carry."""
    most = PARTS * _PART
    while True:
        brief = briefing.of_run(run, card, lead, most)
        pieces = split(f"{before}\n\n{brief}".lstrip())
        if len(pieces) <= PARTS:
            return label(pieces), brief
        most = len(brief) * 4 // 5


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def split(text: str) -> list[str]:
    """Cut at line ends, and within a line only if it is longer than a part."""
    pieces, room = [""], _PART
    for line in text.splitlines(keepends=True):
        width = _PART if _units(line) <= _PART or line.isascii() else _PART // 2
        for start in range(0, len(line), width - 2):
            # The rest of a quoted line must not begin a part as if it were unquoted.
            piece = "> " * (start > 0 and line[0] == ">") + line[start : start + width - 2]
            if _units(piece) > room:
                pieces.append("")
                room = _PART
            pieces[-1] += piece
            room -= _units(piece)
    return pieces


def label(pieces: list[str]) -> list[str]:
    if len(pieces) == 1:
        return pieces
    total = len(pieces)
    return [texts.PART.format(number=n, total=total) + piece for n, piece in enumerate(pieces, 1)]
