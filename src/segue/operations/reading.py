"""A session's fill."""

from typing import Any

from segue import config
from segue.gauge.reading import Reading
from segue.hosts.every import HOSTS
from segue.runs import looking
from segue.session.state import Session
from segue.store.home import Home


def measure(transcript: str | None, run: str | None, **flags: object) -> tuple[Reading, Session]:
    parsed = config.parse_flags(**flags)
    tracked = looking.session(Home.locate(), HOSTS, transcript, run)
    looking.settle(tracked, parsed)
    return tracked.reading(), tracked.session


def status(reading: Reading, session: Session) -> dict[str, Any]:
    """The command's JSON, and the fields of `api.Status`."""
    return reading.as_json() | {"run": session.run or None, "categories": session.meter.categories}
