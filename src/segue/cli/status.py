"""`segue status`"""

from __future__ import annotations

import os
import sys

from segue import config
from segue.actions import finding, measure
from segue.cli.options import Criticality, Json, RunName, Transcript, Window, print_json
from segue.display import tokens
from segue.gauge import bar, tiers, window
from segue.gauge.reading import Reading
from segue.store.cards import Card
from segue.store.home import Home


def command(
    *,
    transcript: Transcript = None,
    run: RunName = None,
    window: Window = None,
    criticality: Criticality = None,
    json: Json = False,
) -> None:
    flags = config.parse_flags(window=window, criticality=criticality)
    home = Home.locate()
    card = finding.session(home, transcript, run)
    finding.settle(home, card, flags)
    reading = measure.now(card)
    if json:
        print_json(reading.as_json() | {"run": card.run or None, "categories": card.categories})
    else:
        print("\n".join(_lines(reading, card)))


def _lines(reading: Reading, card: Card) -> list[str]:
    plain = not sys.stdout.isatty() or bool(os.getenv("NO_COLOR"))
    cells = bar.draw(reading, ascii_only="utf" not in sys.stdout.encoding.lower())
    head = f"{cells} {reading.describe()}, tier {reading.tier_name}"
    size, steps = reading.window, reading.steps_left
    left = (
        "" if reading.tokens is None else f", {tokens(max(size.ceiling - reading.tokens, 0))} away"
    )
    bounds = zip(tiers.NAMES[1:], reading.bounds, strict=True)
    rows = {
        "Fill": "no response since the context began"
        if reading.measured is None
        else f"{reading.measured:,} measured, and about {reading.estimate:,} added since",
        "Window": f"{tokens(size.size)} ({window.SOURCES[size.source]})",
        "Ceiling": tokens(size.ceiling) + left + ("" if steps is None else f" (~{steps} steps)"),
        "Bounds": ", ".join(f"{name} {tokens(bound)}" for name, bound in bounds),
        "Holds": bar.categories(card.categories, reading),
        "Run": card.run,
    }
    shown = [f"{name:8} {value}" for name, value in rows.items() if value]
    return [head if plain else bar.paint(head, reading), *shown]
