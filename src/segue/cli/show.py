"""`segue show`"""

from __future__ import annotations

import shutil
import sys
from dataclasses import asdict
from datetime import datetime
from typing import Any

from segue.actions import finding, overview, recording
from segue.cli.options import Json, RunName, print_json
from segue.cli.tables import print_table
from segue.display import count, duration, one_line
from segue.gauge import chart
from segue.memory import note
from segue.memory.ledger import Ledger
from segue.store import runs, signals
from segue.store.home import Home
from segue.store.runs import Run


def command(run: RunName = None, /, *, json: Json = False) -> None:
    home = Home.locate()
    with Run(home, finding.run_id(home, run)) as found:
        recording.catch_up(found)
        if json:
            ending = {key: getattr(found.record, key) for key in ("outcome", "reason", "result")}
            print_json(asdict(overview.of(found)) | ending | {"history": _sessions(found)})
        else:
            show(found)


def show(run: Run) -> None:
    one, record = overview.of(run), run.record
    print(one_line(f"Run {one.run} in {one.project}"))
    if first := Ledger(run.db).first("kind = 'user' ORDER BY id"):
        print(f"Task: {one_line(first.text, 200)}")
    reason = record.reason * (one.state == record.outcome)
    figures = f"{count(one.sessions, 'session')}, ${one.cost_usd:.2f}"
    print(one_line(f"{one.state}: {figures}. {reason}", 600))
    if one.state == "waiting":
        print(f"The usage limit resets at {datetime.fromtimestamp(record.waiting_until):%a %H:%M}.")
    print_chart(run)
    rows = (
        (n, duration(s["seconds"]), f"${s['cost_usd']:.2f}", s["ending"] or "-", _gist(s["note"]))
        for n, s in enumerate(_sessions(run), 1)
    )
    print()
    print_table(("Session", "Time", "Cost", "Ending", "Note"), rows)
    print(one_line(f"Notes, briefs and checkpoints are in {run.folder}"))


def print_chart(run: Run) -> None:
    steps: list[signals.Signal] = []
    marks: dict[int, str] = {}
    for news in signals.Reader(run.home, run.id).news():
        if news.kind == "compacted":
            marks[len(steps) - 1] = "C"
        elif news.kind == "fill":
            if steps and steps[-1].session != news.session:
                marks[len(steps) - 1] = "H"
            steps.append(news)
    if not steps:
        return
    bounds = dict(zip(("warning", "critical"), steps[-1].numbers[4:6], strict=True))
    fills, width = [step.numbers[0] for step in steps], shutil.get_terminal_size().columns
    ascii_only = "utf" not in sys.stdout.encoding.lower()
    print("", *chart.draw(fills, marks, bounds, width, ascii_only=ascii_only), sep="\n")
    print(f"{'':7}Fill over {count(len(steps), 'reading')}. H: handoff, C: compaction")


def _sessions(run: Run) -> list[dict[str, Any]]:
    notes = {entry.session: entry.text for entry in Ledger(run.db).where("kind = 'note'")}
    last = runs.last_active(run.home, run.id)
    return [
        {
            "session": session.id,
            "seconds": round(max((session.ended or last) - session.started, 0), 1),
            "cost_usd": round(session.cost + session.note_cost, 6),
            "ending": session.ending,
            "note": notes.get(session.id, ""),
        }
        for session in run.sessions
    ]


def _gist(text: str) -> str:
    found = note.parse(text)
    upcoming = found.answers[note.NEXT] and f"Next: {found.answers[note.NEXT]}"
    return one_line(f"{found.answers[note.STATE] or found.rest} {upcoming}", 200) or "-"
