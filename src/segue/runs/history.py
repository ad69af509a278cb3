"""How a run stands and how it got there, for `list` and `show`."""

import contextlib
import sqlite3
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from segue.display import rounded
from segue.runs import finding, recording
from segue.runs.run import Mode, Outcome, Run, last_active
from segue.store import signals

State = Outcome | Literal["running", "waiting", "killed"]


@dataclass(frozen=True)
class Overview:
    run: str
    name: str
    project: str
    mode: Mode
    state: State
    tokens: int | None
    percent: int | None
    sessions: int
    cost_usd: float
    last_active: str


@dataclass(frozen=True)
class Chapter:
    session: str
    seconds: float
    cost_usd: float
    ending: str
    note: str


@dataclass
class Forks:
    """What the notes that were written in the background took. The run's cost includes theirs."""

    count: int = 0
    failed: int = 0
    tokens_read: int = 0
    tokens_cached: int = 0
    tokens_written: int = 0
    cost_usd: float = 0.0

    def add(self, fork: signals.Signal) -> None:
        read, cached, written, millionths = fork.numbers
        self.count += 1
        self.failed += bool(fork.detail)
        self.tokens_read += read
        self.tokens_cached += cached
        self.tokens_written += written
        self.cost_usd = round(self.cost_usd + millionths / 1e6, 6)


@dataclass(frozen=True)
class History:
    overview: Overview
    task: str
    chapters: list[Chapter]
    fills: list[int]
    cuts: dict[int, Literal["handoff", "compaction"]]
    """By the index of the fill before."""
    bounds: list[int]
    forks: Forks


def overview(run: Run) -> Overview:
    fills = [news for news in signals.Reader(run.home, run.id).news() if news.kind == "fill"]
    fill, window = fills[-1].numbers[:2] if fills else (None, None)
    if (state := _state(run)) == "running":
        with contextlib.suppress(sqlite3.OperationalError):  # The store may be read-only.
            recording.update_costs(run)
        fill = finding.last_session(run).look().measured or fill
    active = datetime.fromtimestamp(last_active(run.home, run.id)).astimezone()
    return Overview(
        run=run.id,
        name=run.record.name,
        project=run.record.project,
        mode=run.record.mode,
        state=state,
        tokens=fill,
        percent=rounded(100 * fill, window) if fill and window else None,
        sessions=len(run.sessions),
        cost_usd=round(run.cost, 6),
        last_active=active.isoformat(timespec="seconds"),
    )


def _state(run: Run) -> State:
    if run.is_open:
        return "waiting" if run.record.waiting_until else "running"
    # A supervisor always records an outcome, unless it is killed.
    return run.record.outcome or ("closed" if run.record.mode == "assisted" else "killed")


def of(run: Run) -> History:
    notes = {entry.session: entry.text for entry in run.ledger.all_of("note")}
    last, task = last_active(run.home, run.id), next(run.ledger.all_of("user"), None)
    chapters = [
        Chapter(
            one.id,
            round(max((one.ended or last) - one.started, 0), 1),
            round(one.cost + one.note_cost, 6),
            one.ending,
            notes.get(one.id, ""),
        )
        for one in run.sessions
    ]
    history = History(overview(run), task.text if task else "", chapters, [], {}, [], Forks())
    session = ""
    for news in signals.Reader(run.home, run.id).news():
        if news.kind == "compacted":
            history.cuts[len(history.fills) - 1] = "compaction"
        elif news.kind == "cut":
            history.cuts[len(history.fills) - 1] = "handoff"
        elif news.kind == "fork":
            history.forks.add(news)
        elif news.kind == "fill":
            if session not in ("", news.session):
                history.cuts[len(history.fills) - 1] = "handoff"
            history.fills.append(news.numbers[0])
            history.bounds[:], session = news.numbers[3:], news.session
    return history
