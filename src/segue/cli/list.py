"""`segue list`"""

from __future__ import annotations

import sys
from dataclasses import asdict

from segue import cli, config
from segue.cli.printing import print_json
from segue.cli.tables import print_table
from segue.display import count, one_line
from segue.hosts.every import HOSTS
from segue.runs import history, scope
from segue.runs.run import ids, last_active
from segue.store.home import Home

_SHOWN = 30


def command(
    *,
    all: cli.options.AllRuns = False,
    here: cli.options.Here = False,
    since: cli.options.Since = None,
    json: cli.options.Json = False,
) -> None:
    home, earliest = Home.locate(), config.moment(since) if since is not None else 0.0
    names = scope.runs_of(home, HOSTS, scope.here(home, HOSTS).top) if here else ids(home)
    if since:
        names = [name for name in names if last_active(home, name) >= earliest]
    wanted = names if all or json else names[:_SHOWN]
    found = history.overviews(home, HOSTS, wanted)
    if broken := len(wanted) - len(found):
        print(
            f"segue: {count(broken, 'run')} cannot be opened. See `segue doctor`.", file=sys.stderr
        )
    if json:
        print_json({"runs": [asdict(one) for one in found]})
    elif found:
        headings = ("Run", "State", "Fill", "Sessions", "Cost", "Active", "Folder", "Title")
        print_table(headings, map(_row, found))
        if len(names) > len(wanted):
            print("There are older runs too: see --all.")
    elif here or since:
        print("There are no such runs. `segue list` shows all.")
    elif not broken:
        print('There are no runs yet. Start one with `segue run "task"`, or try `segue demo`.')


def _row(one: history.Overview) -> tuple[object, ...]:
    fill = "-" if one.percent is None else f"{one.percent}%"
    name = one.run if one.run.startswith(one.name) else f"{one.run} ({one.name[:30]})"
    active = one.last_active[5:16].replace("T", " ")
    figures = (fill, one.sessions, f"${one.cost_usd:.2f}" if one.cost_usd else "-", active)
    return (
        name,
        f"{one.state}, needs you" if one.needs_you else one.state,
        *figures,
        one.project,
        one_line(one.title, 60),
    )
