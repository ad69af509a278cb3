"""`segue recall`"""

from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from segue.cli import bars
from segue.cli.options import Json, RunName, Transcript, print_json
from segue.display import count
from segue.hosts.every import HOSTS
from segue.memory import recall
from segue.runs import recalling
from segue.store.home import Home


def command(
    *query: Annotated[
        str, Parameter(help="Any text, or an id such as e12.", allow_leading_hyphen=True)
    ],
    all: Annotated[bool, Parameter(help="Search every run of this repository.")] = False,
    transcript: Transcript = None,
    run: RunName = None,
    json: Json = False,
) -> None:
    home, words = Home.locate(), " ".join(query)
    if all:
        found = recalling.in_repository(home, HOSTS, words, transcript, run, bars.indexing)
    else:
        found = recalling.in_run(home, HOSTS, words, transcript, run)
    if json:
        print_json({"hits": list(map(asdict, found.hits)), "other_runs": found.other_runs})
        return
    text = recall.text_of(
        found.hits, names_runs=all or [h.id for h in found.hits if h.run] == [words]
    )
    where = "this repository" if all else "this run"
    print(text or f"Nothing in {where} matches. Try other words.")
    if found.other_runs:
        others = count(len(found.other_runs), "other run")
        print(f"\nThere are hits in {others} of this repository: add --all to see them.")
