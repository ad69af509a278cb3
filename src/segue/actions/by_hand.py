"""What `/segue:handoff` and `/segue:resume` do to the calling session, and tell its model."""

from __future__ import annotations

import os

from segue import files, texts
from segue.actions import briefing, finding, measure, notes, recording, resolve, workflows
from segue.memory.ledger import Ledger
from segue.store import bindings, cards, runs
from segue.store.cards import Card
from segue.store.home import Home

_INLINED_CHARS = 29_000
"""The host files away any longer output of a skill's command, and shows only its start."""


def _ready(home: Home, card: Card) -> None:
    if not card.run:
        vars(card).update(vars(runs.find_again(home, card.session) or card))
    card.run, card.project = card.run or cards.new_run_id(), card.project or os.getcwd()
    files.make_folder(home.run(card.run))
    measure.refresh(home, card)


def handoff(home: Home, session: str) -> str:
    with cards.Editing(home, session) as card:
        _ready(home, card)
        card.by_hand = True
        card.handoff = "asked"
    return texts.BY_HAND.format(note=home.note(card.run))


def resume(home: Home, session: str) -> str:
    with cards.Editing(home, session) as card:
        _ready(home, card)
        # A session that has been compacted has earlier work of its own.
        wanted = card.run if card.compactions else card.earlier_run
        if card.driver == "run" or os.getenv("SEGUE_RUN_FOLDER") == home.run(card.run):
            wanted = card.run  # `segue run` stays with its own task.
        earlier = wanted if wanted in runs.ids(home) else _newest(home, card)
        if earlier:
            card.run, card.earlier_run, card.settings = earlier, earlier, {}
        workflow = workflows.active(card.project, resolve.config_of(home, card))
        if workflow and not bindings.load(home, card.run):
            bindings.save(home, card.run, str(workflow))
        measure.refresh(home, card)
        if not earlier:
            bound = bindings.load(home, card.run)
            return workflows.for_brief(bound, card.project) if bound else texts.NOTHING_TO_RESUME
        with runs.open_for(home, card) as run:
            notes.take(home, run.id)
            recording.catch_up(run)
            brief = briefing.of_run(run, card, texts.LEAD_RESUME, _INLINED_CHARS)
            briefing.keep(run, brief)
            if lacks := briefing.warning(recording.gaps(run)):
                card.notice = f"Segue: {lacks}"
    return brief


def _newest(home: Home, card: Card) -> str:
    """This folder's latest run that has any work, and that no other session is on."""
    for run in finding.each_run(home):
        is_here = files.is_same_folder(run.record.project, card.project)
        if run.id != card.run and is_here and not finding.is_open(run):
            recording.catch_up(run)
            if Ledger(run.db).newest("user"):
                return run.id
    return ""
