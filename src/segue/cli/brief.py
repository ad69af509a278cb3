"""`segue brief`"""

from __future__ import annotations

import sys
import time
from typing import Annotated

from cyclopts import Parameter

from segue import config
from segue.actions import briefing, finding
from segue.cli.options import RunName, Transcript, Window
from segue.display import one_line
from segue.memory.ledger import Ledger
from segue.store import bindings
from segue.store.cards import Card
from segue.store.home import Home
from segue.store.runs import Run


def command(
    *,
    budget: Annotated[str | None, Parameter(help="The most characters.", metavar="CHARS")] = None,
    transcript: Transcript = None,
    run: RunName = None,
    window: Window = None,
    write_note: Annotated[
        bool, Parameter(help="If there is no fresh note, have a small model write one.")
    ] = False,
) -> None:
    flags = config.parse_flags(window=window)
    if budget is not None:
        flags["brief_budget"] = config.parse("brief_budget", budget, "--budget")
    home = Home.locate()
    card = finding.session(home, transcript, run)
    chosen = finding.settle(home, card, flags)
    with finding.ledger_of(home, card) as (ledger, folder, gaps):
        if write_note:
            _write_note(home, card, ledger, folder, chosen)
        size, workflow = briefing.budget(card, chosen), bindings.load(home, card.run)
        print(briefing.compose(ledger, folder, chosen, size, workflow=workflow, gaps=gaps))
        if gaps:
            print(f"segue: {briefing.warning(gaps)}", file=sys.stderr)


def _write_note(home: Home, card: Card, ledger: Ledger, folder: str, chosen: config.Config) -> None:
    from segue.actions import scribe

    if not scribe.is_needed(ledger, chosen):
        return
    if card.run:
        with Run(home, card.run) as run:
            written = scribe.add_note(run, chosen)
    elif (written := scribe.write(ledger, folder, chosen)).text:
        ledger.add("note:written", "note", "", time.time(), text=written.text)
    if written.fault:
        print(f"segue: no note was written: {one_line(written.fault, 200)}", file=sys.stderr)
