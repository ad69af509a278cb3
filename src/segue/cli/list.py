"""`segue list`"""

import itertools
import sys
from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from segue.cli.options import Json, print_json
from segue.cli.tables import print_table
from segue.display import count
from segue.hosts.claude.adapter import CLAUDE
from segue.runs import history
from segue.runs.run import each_run, ids
from segue.store.home import Home

_SHOWN = 30


def command(
    *,
    all: Annotated[bool, Parameter(help=f"Show every run, not only the newest {_SHOWN}.")] = False,
    json: Json = False,
) -> None:
    home = Home.locate()
    runs = each_run(home, CLAUDE)
    found = [
        history.overview(run) for run in itertools.islice(runs, None if all or json else _SHOWN)
    ]
    has_older = next(runs, None) is not None
    if broken := not has_older and len(ids(home)) - len(found):
        print(
            f"segue: {count(broken, 'run')} cannot be opened. See `segue doctor`.", file=sys.stderr
        )
    if json:
        print_json({"runs": [asdict(one) for one in found]})
    elif not (found or broken):
        print('There are no runs yet. Start one with `segue run "task"`, or try `segue demo`.')
    else:
        print_table(
            ("Run", "State", "Fill", "Sessions", "Cost", "Active", "Folder"), map(_row, found)
        )
        if has_older:
            print("There are older runs too: see --all.")


def _row(one: history.Overview) -> tuple[object, ...]:
    fill = "-" if one.percent is None else f"{one.percent}%"
    name = one.run if one.run.startswith(one.name) else f"{one.run} ({one.name[:30]})"
    active = one.last_active[5:16].replace("T", " ")
    return name, one.state, fill, one.sessions, f"${one.cost_usd:.2f}", active, one.project
