"""Which session or run a command means."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from segue import files
from segue.actions import measure, recording, resolve
from segue.claude import live, places, transcript
from segue.config import Config
from segue.errors import SegueError
from segue.memory import digest
from segue.memory.intake import Intake
from segue.memory.ledger import Ledger
from segue.store import cards, database, runs
from segue.store.cards import Card
from segue.store.home import Home
from segue.store.runs import Run


class NoSession(SegueError):
    pass


def each_run(home: Home) -> Iterator[Run]:
    """Every run that opens, the most recently active first. `doctor` names the others."""
    for name in runs.ids(home):
        try:
            run = Run(home, name, wait=1.0)
        except (sqlite3.Error, SegueError):
            continue
        with run:
            yield run


def run_id(home: Home, wanted: str | None, *, supervised: bool = False) -> str:
    """By id, name or the start of an id; by default the calling session's, or this folder's."""
    here, known = os.getcwd(), runs.ids(home)
    if wanted:
        exact = [name for name in (wanted, runs.named_id(here, wanted)) if name in known]
        found = exact or [run.id for run in each_run(home) if run.record.name == wanted]
        found = found or [name for name in known if name.startswith(wanted)]
        if len(set(found)) == 1 or exact:
            return found[0]
        problem = f"Several runs match {wanted!r}" if found else f"There is no run {wanted!r}"
        raise SegueError(f"{problem}. `segue list` shows their ids.")
    calling = cards.load(home, places.calling_session())
    if calling and calling.run in known and not supervised:
        return calling.run
    for run in each_run(home):
        is_here = files.is_same_folder(run.record.project, here)
        if is_here and not (supervised and run.record.mode == "assisted"):
            return run.id
    kind = "supervised run" if supervised else "run"
    raise NoSession(f"There is no {kind} in this folder. Name one of those in `segue list`.")


def session(home: Home, path: str | None = None, run: str | None = None) -> Card:
    """The card of the session meant. One with no run stands for a bare transcript."""
    if path is not None:
        transcript.require(path)
        return _bare(home, os.path.abspath(path))
    if run:
        return _last_of(home, run_id(home, run))
    if calling := places.calling_session():
        if card := cards.load(home, calling) or runs.find_again(home, calling):
            return card
        if found := places.find_transcript(calling):
            return _bare(home, found)
    newest = transcript.newest_of(os.getcwd())
    try:
        latest = run_id(home, None)
    except NoSession:
        latest = ""
    if latest and (not newest or runs.last_active(home, latest) >= os.path.getmtime(newest)):
        return _last_of(home, latest)
    if newest:
        name = _session_id(newest)
        return cards.load(home, name) or runs.find_again(home, name) or _bare(home, newest)
    raise NoSession(
        "There is no Claude Code session in this folder. Start one, or give --transcript FILE."
    )


def _session_id(path: str) -> str:
    return os.path.basename(path).removesuffix(".jsonl")


def _bare(home: Home, path: str) -> Card:
    """What hooks have learnt of the session's window still counts."""
    known = cards.load(home, _session_id(path))
    card = known if known and known.transcript == path else Card("")
    card.run, card.transcript, card.project = "", path, card.project or os.getcwd()
    return card


def _last_of(home: Home, name: str) -> Card:
    with Run(home, name) as run:
        return last_card(run)


def last_card(run: Run) -> Card:
    last = next(reversed(run.sessions), None)
    card = (last and cards.load(run.home, last.id)) or Card(last.id if last else "")
    card.run, card.project = run.id, run.record.project
    card.transcript = card.transcript or (last.transcript if last else "")
    return card


def settle(home: Home, card: Card, flags: dict[str, Any] | None = None) -> Config:
    """Resolve the card's settings for a command. The session's own environment still counts."""
    own, stamp = card.settings, card.stamp
    config = resolve.strictly(home, card, flags)
    if own and stamp[0] == measure.stamp(own["files"])[0]:
        overridden = bool(card.stamp[1] and card.stamp[1] != stamp[1])
        kept = {"compaction": own["compaction"]} if overridden else own
        card.settings = card.settings | {k: v for k, v in kept.items() if k not in (flags or {})}
    return config


@contextmanager
def ledger_of(home: Home, card: Card) -> Iterator[tuple[Ledger, str, list[str]]]:
    """An up-to-date ledger, the project's folder, and what the ledger lacks."""
    if card.run:
        opened = runs.open_for(home, card) if card.session else Run(home, card.run)
        with opened as run:
            recording.catch_up(run)
            yield Ledger(run.db), card.project, recording.gaps(run)
        return
    with closing(database.connect("")) as db:
        intake = Intake(Ledger(db), "", notes=True)
        for path in (card.transcript, *places.subagent_transcripts(card.transcript)):
            intake.read(path)
        yield intake.ledger, intake.folder, digest.gaps(intake.ledger)


def is_open(run: Run) -> bool:
    """Whether a supervisor, or a live Claude Code, is working on the run."""
    return run.is_supervised_now or has_live_host(run)


def has_live_host(run: Run) -> bool:
    last = next(reversed(run.sessions), None)
    card = last and cards.load(run.home, last.id)
    if not card or card.run != run.id:
        return False
    host = live.of_process(card.pid)
    return bool(host and host.session == card.session)
