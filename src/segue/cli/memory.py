"""`segue memory`"""

from dataclasses import asdict

from segue.cli.options import Json, print_json
from segue.hosts.claude.adapter import CLAUDE
from segue.runs import knowledge, scope
from segue.store.home import Home


def command(*, json: Json = False) -> None:
    home = Home.locate()
    known = knowledge.of(home, CLAUDE, scope.here(home, CLAUDE))
    if json:
        print_json(asdict(known))
    else:
        print(knowledge.describe(known))
