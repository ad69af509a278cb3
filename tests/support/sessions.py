"""A stored session, changed as a driver would change it."""

from segue.hosts.claude.adapter import CLAUDE
from segue.runs.tracking import Tracked


def tell(home, session, *events):
    return Tracked.load(home, CLAUDE, session, wait=1).apply(*events)
