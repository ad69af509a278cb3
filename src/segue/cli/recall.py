"""`segue recall`"""

from typing import Annotated

from cyclopts import Parameter

from segue.cli.options import RunName, Transcript
from segue.hosts.claude.adapter import CLAUDE
from segue.memory.recall import recall
from segue.runs import finding
from segue.store.home import Home


def command(
    *query: Annotated[
        str, Parameter(help="Any text, or an id such as e12.", allow_leading_hyphen=True)
    ],
    transcript: Transcript = None,
    run: RunName = None,
) -> None:
    home = Home.locate()
    with finding.run_of(finding.session(home, CLAUDE, transcript, run)) as found:
        hits = recall(found.ledger, " ".join(query))
    print(hits or "Nothing in this run matches. Try other words.")
