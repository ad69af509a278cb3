"""`segue memory`"""

from dataclasses import asdict

from segue.cli.options import Json
from segue.cli.printing import print_json
from segue.hosts.every import HOSTS
from segue.runs import knowledge, scope
from segue.store.home import Home


def command(*, json: Json = False) -> None:
    home = Home.locate()
    known = knowledge.of(home, HOSTS, scope.here(home, HOSTS))
    if json:
        print_json(asdict(known))
    else:
        print(knowledge.describe(known))
