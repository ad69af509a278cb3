"""What `/segue:handoff` and `/segue:resume` do to the calling session, and tell its model."""

import os

from segue import files, texts
from segue.reactions.reaction import Reaction
from segue.runs import finding, handover, notes, recording, standing, workflows
from segue.runs.run import Run, ids, logged
from segue.runs.tracking import Tracked
from segue.session import events as ev
from segue.store import bindings
from segue.store.home import new_run_id


def _ready(tracked: Tracked) -> None:
    if not (tracked.session.run or finding.find_again(tracked)):
        tracked.apply(ev.Assigned(new_run_id(), os.getcwd()))
    if tracked.wait is not None:
        files.make_folder(tracked.home.run(tracked.session.run))
    tracked.refresh()


def handoff(tracked: Tracked) -> str:
    _ready(tracked)
    tracked.apply(ev.HandoffAsked())
    request = texts.BY_HAND.format(note=tracked.home.note(tracked.session.run))
    return request + standing.for_request(tracked)


def take_up(tracked: Tracked) -> bool:
    """Whether there is earlier work. The prompt's hook does this too, as a sandbox cannot."""
    _ready(tracked)
    home, project = tracked.home, tracked.session.project
    if earlier := _earlier_run(tracked):
        tracked.apply(ev.TookUp(earlier))
    bound = bindings.load(home, tracked.session.run)
    if not bound and (workflow := workflows.active(project, tracked.config())[0]):
        with logged(home, "binding the workflow"):
            bindings.save(home, tracked.session.run, str(workflow))
    tracked.refresh()
    return bool(earlier)


def resume(tracked: Tracked, most: int) -> str:
    if not take_up(tracked):
        bound = bindings.load(tracked.home, tracked.session.run)
        project = tracked.session.project
        return workflows.for_brief(bound, project) if bound else texts.NOTHING_TO_RESUME
    with logged(tracked.home, "taking the note"):
        notes.take(tracked.home, tracked.session.run)
    with finding.run_of(tracked) as run:
        return handover.prepare(run, tracked, lead=texts.LEAD_RESUME, most=most).text


def on_resume(r: Reaction) -> None:
    if take_up(r.tracked):
        with r.tracked.open_run(wait=3.0) as run:
            if warning := handover.warning(recording.gaps(run)):
                r.send(ev.Remarked(f"Segue: {warning}"))


def _earlier_run(tracked: Tracked) -> str:
    """Failing one of its own, this folder's latest that has any work and that nobody is on."""
    home, session = tracked.home, tracked.session
    is_segue_run = session.driver == "run" or os.getenv("SEGUE_RUN_FOLDER") == home.run(session.run)
    wanted = session.identity.earlier_run
    if is_segue_run or session.handoff.compactions:
        wanted = session.run
    if wanted in ids(home):
        return wanted
    for name in finding.runs_near(home, tracked.host, session.project):
        with Run(home, tracked.host, name) as run:
            if name == session.run or run.is_open:
                continue
            if run.ledger.newest("user") or any(path for _, path in run.transcripts()):
                return name
    return ""
