"""`segue brief`"""

import sys
from typing import Annotated

from cyclopts import Parameter

from segue import config
from segue.cli.options import RunName, Transcript, Window
from segue.display import one_line
from segue.hosts.claude.adapter import CLAUDE
from segue.runs import finding, handover
from segue.runs.run import Run
from segue.runs.tracking import Tracked
from segue.store.home import Home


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
    tracked = finding.session(home, CLAUDE, transcript, run)
    finding.settle(tracked, flags)
    with finding.run_of(tracked) as found:
        if write_note:
            _write_note(found, tracked)
        brief = handover.prepare(found, tracked, keep=False)
    print(brief.text)
    if brief.warning:
        print(f"segue: {brief.warning}", file=sys.stderr)


def _write_note(run: Run, tracked: Tracked) -> None:
    from segue.runs import scribe

    if scribe.is_needed(run, tracked.config()) and (fault := scribe.add_note(run, tracked).fault):
        print(f"segue: no note was written: {one_line(fault, 200)}", file=sys.stderr)
