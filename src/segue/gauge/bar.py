"""A reading as a row of cells."""

from __future__ import annotations

from segue.display import rounded
from segue.gauge.reading import Reading

CELLS = 20
COLOURS = (32, 33, 33, 31, 35)
"""By tier: green, yellow, yellow, red, magenta."""


def draw(reading: Reading, cells: int = CELLS, *, ascii_only: bool = False) -> str:
    """Used, free and reserved cells, with markers at the WARNING bound and at the ceiling."""
    used, free, reserve, marker = "#.=|" if ascii_only else "▓░█│"
    size = reading.window.size
    ceiling = min(reading.window.ceiling * cells // size, cells - 1)
    filled = rounded((reading.tokens or 0) * cells, size)
    row = [used if i < filled else free if i < ceiling else reserve for i in range(cells)]
    row[min(reading.bounds[1] * cells // size, ceiling)] = row[ceiling] = marker
    return f"[{''.join(row)}]"


def paint(text: str, reading: Reading) -> str:
    code = 2 if reading.tokens is None else COLOURS[reading.tier]
    return f"\x1b[{code}m{text}\x1b[0m"
