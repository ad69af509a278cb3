"""`segue recall`"""

from __future__ import annotations

from typing import Annotated

from cyclopts import Parameter

from segue.actions import finding
from segue.cli.options import RunName, Transcript
from segue.memory.recall import recall
from segue.store.home import Home


def command(
    *query: Annotated[
        str, Parameter(help="Any text, or an id such as e12.", allow_leading_hyphen=True)
    ],
    transcript: Transcript = None,
    run: RunName = None,
) -> None:
    home = Home.locate()
    with finding.ledger_of(home, finding.session(home, transcript, run)) as (ledger, *_):
        print(recall(ledger, " ".join(query)) or "Nothing in this run matches. Try other words.")
