"""Choosing what fits in a budget."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

Form = str | Callable[[], str]


@dataclass(slots=True)
class Piece:
    """Something to say, in ever fuller forms. Those of the lowest rank are granted first."""

    forms: list[tuple[float, Form]]
    noun: str = ""
    """What to call it if it is left out; nothing, if that is not worth saying."""
    name: str = ""
    shown: str = ""


@dataclass(slots=True)
class Section:
    heading: str
    pieces: list[Piece] = field(default_factory=list)

    def add(self, noun: str, name: str, *forms: tuple[float, Form]) -> None:
        self.pieces.append(Piece(list(forms), noun, name))

    def text(self) -> str:
        shown = [piece.shown for piece in self.pieces if piece.shown]
        return "\n".join([self.heading, *shown]) + "\n\n" if shown else ""


def fit(sections: list[Section], room: int) -> None:
    """Give each piece its form, so that the sections' texts take `room` characters at most."""
    # At equal rank, the earlier section and then the newer piece go first.
    steps = sorted(
        (rank, s, -p, f)
        for s, section in enumerate(sections)
        for p, piece in enumerate(section.pieces)
        for f, (rank, _) in enumerate(piece.forms)
    )
    opened: set[int] = set()
    for _, s, p, f in steps:
        if room < 8:
            break
        piece = sections[s].pieces[-p]
        form = piece.forms[f][1]
        text = form if isinstance(form, str) else form()
        cost = len(text) - len(piece.shown) + (not piece.shown)
        cost += 0 if s in opened else len(sections[s].heading) + 2
        if text and cost <= room:
            piece.shown, room = text, room - cost
            opened.add(s)
