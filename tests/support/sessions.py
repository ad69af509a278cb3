"""A stored session, changed as a driver would change it."""

from segue.hosts.every import HOSTS
from segue.runs.tracking import Tracked


def tell(home, session, *events):
    return Tracked.load(home, HOSTS, session, wait=1).apply(*events)
