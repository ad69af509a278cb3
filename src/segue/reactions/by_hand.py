"""What `/segue:handoff` and `/segue:resume` do to the calling session, and tell its model."""

import os

from segue import files, texts
from segue.runs import finding, handover, notes, recording, workflows
from segue.runs.run import each_run, ids
from segue.runs.tracking import Tracked
from segue.session import events as ev
from segue.store import bindings
from segue.store.home import new_run_id


def _ready(tracked: Tracked) -> None:
    if not (tracked.session.run or finding.find_again(tracked)):
        tracked.apply(ev.Assigned(new_run_id(), os.getcwd()))
    files.make_folder(tracked.home.run(tracked.session.run))
    tracked.refresh()


def handoff(tracked: Tracked) -> str:
    _ready(tracked)
    tracked.apply(ev.HandoffAsked())
    return texts.BY_HAND.format(note=tracked.home.note(tracked.session.run))


def resume(tracked: Tracked, most: int) -> str:
    _ready(tracked)
    home, project = tracked.home, tracked.session.project
    if earlier := _earlier_run(tracked):
        tracked.apply(ev.TookUp(earlier))
    bound = bindings.load(home, tracked.session.run)
    if not bound and (workflow := workflows.active(project, tracked.config())[0]):
        bindings.save(home, tracked.session.run, bound := str(workflow))
    tracked.refresh()
    if not earlier:
        return workflows.for_brief(bound, project) if bound else texts.NOTHING_TO_RESUME
    with tracked.open_run() as run:
        notes.take(home, run.id)
        brief = handover.prepare(run, tracked, lead=texts.LEAD_RESUME, most=most)
    if brief.warning:
        tracked.apply(ev.Remarked(f"Segue: {brief.warning}"))
    return brief.text


def _earlier_run(tracked: Tracked) -> str:
    """Failing one of its own, this folder's latest that has any work and that nobody is on."""
    home, session = tracked.home, tracked.session
    is_segue_run = session.driver == "run" or os.getenv("SEGUE_RUN_FOLDER") == home.run(session.run)
    wanted = session.identity.earlier_run
    if is_segue_run or session.handoff.compactions:
        wanted = session.run
    if wanted in ids(home):
        return wanted
    for run in each_run(home, tracked.host):
        is_here = files.is_same_folder(run.record.project, session.project)
        if run.id != session.run and is_here and not run.is_open:
            recording.catch_up(run)
            if run.ledger.newest("user"):
                return run.id
    return ""
