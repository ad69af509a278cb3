"""A reading as a row of cells."""

from segue.display import rounded, tokens
from segue.gauge.reading import Reading

CELLS = 20
COLOURS = (32, 33, 33, 31, 35)
"""By tier: green, yellow, yellow, red, magenta."""
_GROUPS = (
    *(("tool", "Tools"), ("skill", "Tools"), ("agent", "Tools"), ("mcp", "Tools")),
    *(("memory", "Memory"), ("message", "Messages"), ("buffer", "Reserve")),
)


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


def categories(counts: dict[str, int], reading: Reading) -> str:
    """What fills the context, as the host counts it. Messages are whatever the rest leaves."""
    groups = dict.fromkeys(("System", "Tools", "Memory", "Messages", "Reserve"), 0)
    for name, count in counts.items():
        group = next((group for word, group in _GROUPS if word in name), "System")
        groups[group] += count
    if counts and reading.tokens:
        fixed = groups["System"] + groups["Tools"] + groups["Memory"]
        groups["Messages"] = max(reading.tokens - fixed, 0)
    return " | ".join(f"{name} {tokens(count)}" for name, count in groups.items() if count)
