"""The status line's text."""

from segue.display import count, one_line, tokens
from segue.gauge import bar
from segue.gauge.reading import Reading


def draw(
    reading: Reading, model: str, cost: float, width: int, *, ascii_only: bool, colour: bool
) -> str:
    """The fullest form that fits in `width`."""
    fill, steps = reading.tokens, reading.steps_left
    name = one_line(model, 24)
    name = name.encode("ascii", "replace").decode() if ascii_only else name
    share = "--%" if fill is None else f"{reading.percent}%"
    amount = f"{'unknown' if fill is None else tokens(fill)}/{tokens(reading.window.size)}"
    left = "" if steps is None else f"~{count(steps, 'step')} left"
    spent = f"${cost:.2f}" if cost else ""
    forms = (
        (name, bar.CELLS, (amount, left, spent)),
        (name, bar.CELLS, (amount, spent)),
        ("", bar.CELLS, (amount,)),
        ("", bar.CELLS // 2, (amount,)),
        ("", bar.CELLS // 2, ()),
        ("", 0, ()),
    )
    for label, cells, figures in forms:
        before = f"[{label}] " if label else ""
        gauge = f"{share} {bar.draw(reading, cells, ascii_only=ascii_only)}" if cells else share
        after = (" - " if ascii_only else " · ").join(filter(None, figures))
        if len(f"{before}{gauge} {after}".rstrip()) <= width:
            break
    return f"{before}{bar.paint(gauge, reading) if colour else gauge} {after}".rstrip()
