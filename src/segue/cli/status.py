"""`segue status`"""

import os
import sys

from segue import config
from segue.cli.options import Criticality, Json, RunName, Transcript, Window, print_json
from segue.display import tokens
from segue.gauge import bar, tiers
from segue.gauge.reading import Reading
from segue.hosts.claude.adapter import CLAUDE
from segue.runs import finding
from segue.session.state import Session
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
    tracked = finding.session(home, CLAUDE, transcript, run)
    finding.settle(tracked, flags)
    reading, session = tracked.reading(), tracked.session
    if json:
        print_json(
            reading.as_json() | {"run": session.run or None, "categories": session.meter.categories}
        )
    else:
        print("\n".join(_lines(reading, session)))


def _lines(reading: Reading, session: Session) -> list[str]:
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
        "Window": f"{tokens(size.size)} ({size.provenance(CLAUDE.title)})",
        "Ceiling": tokens(size.ceiling) + left + ("" if steps is None else f" (~{steps} steps)"),
        "Bounds": ", ".join(f"{name} {tokens(bound)}" for name, bound in bounds),
        "Holds": bar.categories(session.meter.categories, reading),
        "Run": session.run,
    }
    shown = [f"{name:8} {value}" for name, value in rows.items() if value]
    return [head if plain else bar.paint(head, reading), *shown]
