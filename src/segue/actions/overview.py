"""How a run stands, for `list` and `show`."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from segue.actions import finding, measure, recording
from segue.display import rounded
from segue.store import runs, signals
from segue.store.runs import Run


@dataclass(frozen=True)
class Overview:
    run: str
    name: str
    project: str
    mode: str
    state: str
    tokens: int | None
    percent: int | None
    sessions: int
    cost_usd: float
    last_active: str


def of(run: Run) -> Overview:
    fills = [news for news in signals.Reader(run.home, run.id).news() if news.kind == "fill"]
    fill, window = fills[-1].numbers[:2] if fills else (None, None)
    if (state := _state(run)) == "running":
        recording.update_costs(run)
        fill = measure.look(finding.last_card(run)).measured or fill
    active = datetime.fromtimestamp(runs.last_active(run.home, run.id)).astimezone()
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


def _state(run: Run) -> str:
    if finding.is_open(run):
        return "waiting" if run.record.waiting_until else "running"
    # A supervisor always records an outcome, unless it is killed.
    return run.record.outcome or ("closed" if run.record.mode == "assisted" else "killed")
