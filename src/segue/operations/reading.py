"""A session's fill."""

from dataclasses import dataclass

from segue import config
from segue.gauge.reading import Reading
from segue.hosts.every import HOSTS
from segue.runs import looking
from segue.session.state import Session
from segue.store.home import Home


@dataclass(frozen=True)
class Status:
    measured_tokens: int | None
    tokens: int | None
    """With an estimate for what has been added since. None before the first response."""
    window: int
    window_source: str
    ceiling: int
    percent: int | None
    tier: str
    bounds: dict[str, int]
    steps_left: int | None
    run: str | None
    categories: dict[str, int]


def measure(transcript: str | None, run: str | None, **flags: object) -> tuple[Reading, Session]:
    parsed = config.parse_flags(**flags)
    tracked = looking.session(Home.locate(), HOSTS, transcript, run)
    looking.settle(tracked, parsed)
    return tracked.reading(), tracked.session


def status(reading: Reading, session: Session) -> Status:
    return Status(**reading.as_json(), run=session.run or None, categories=session.meter.categories)
