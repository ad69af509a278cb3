"""A session's fill, and its brief."""

from dataclasses import dataclass, field

from segue import config
from segue.gauge.reading import Reading
from segue.hosts.every import HOSTS
from segue.runs import finding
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


@dataclass(frozen=True)
class Brief:
    run: str | None
    text: str
    warnings: list[str] = field(default_factory=list)


def measure(transcript: str | None, run: str | None, **flags: object) -> tuple[Reading, Session]:
    parsed = config.parse_flags(**flags)
    tracked = finding.session(Home.locate(), HOSTS, transcript, run)
    finding.settle(tracked, parsed)
    return tracked.reading(), tracked.session


def status(reading: Reading, session: Session) -> Status:
    return Status(**reading.as_json(), run=session.run or None, categories=session.meter.categories)


def brief(
    transcript: str | None, run: str | None, budget: object, window: object, *, write_note: bool
) -> Brief:
    from segue.runs import handover, scribe  # Slow to import, and `status` needs neither.

    flags, warnings = config.parse_flags(window=window), []
    if budget is not None:
        flags["brief_budget"] = config.parse("brief_budget", budget, "--budget")
    tracked = finding.session(Home.locate(), HOSTS, transcript, run)
    finding.settle(tracked, flags)
    with finding.run_of(tracked) as found:
        if write_note and scribe.is_needed(found, tracked.config()):
            if fault := scribe.add_note(found, tracked).fault:
                warnings.append(f"no note was written: {fault[:200]}")
        made = handover.prepare(found, tracked, keep=False)
    return Brief(found.id or None, made.text, [*warnings, *filter(None, [made.warning])])
