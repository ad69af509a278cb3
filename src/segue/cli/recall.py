"""`segue recall`"""

from __future__ import annotations

from dataclasses import asdict

from segue import cli
from segue.cli import bars
from segue.cli.printing import print_json
from segue.display import count
from segue.hosts.every import HOSTS
from segue.memory import recall
from segue.runs import recalling
from segue.store.home import Home


def command(
    *query: cli.options.Query,
    all: cli.options.AllOfRepository = False,
    transcript: cli.options.Transcript = None,
    run: cli.options.RunName = None,
    json: cli.options.Json = False,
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
