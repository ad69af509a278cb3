"""Telling the person that a goal did not outlast a handoff."""

from segue.memory import standing
from segue.reactions.reaction import Reaction
from segue.runs.run import logged
from segue.session import events as ev


def mention_lapse(r: Reaction) -> None:
    with logged(r.home, "looking for a goal"), r.tracked.open_run(wait=3.0) as run:
        if warning := standing.lapse_goal(run.ledger):
            r.send(ev.Remarked(f"Segue: {warning}"))
    # In automatic mode the brief is about to fill the screen, so a later hook says it.
    if r.session.driver != "auto":
        r.send(ev.Answering())
