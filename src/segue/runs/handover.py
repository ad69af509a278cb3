"""The one way to a brief, for every driver, hook and command."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from segue import files, texts
from segue.config import Config
from segue.display import one_line
from segue.errors import SegueError
from segue.host import Host
from segue.memory import brief, digest, note
from segue.memory.layout import Surroundings
from segue.memory.redaction import clean
from segue.runs import changes, project, recording, scope
from segue.runs.run import Run
from segue.runs.tracking import Tracked
from segue.session import events as ev
from segue.store import bindings, forgotten, repositories
from segue.store.repositories import Repository

_RECENT_SECONDS = 86_400
"""What git shows today says nothing of a transcript that ended longer ago."""


@dataclass(frozen=True)
class Brief:
    text: str
    warning: str
    """For the person, if it has gaps."""


def prepare(
    run: Run,
    tracked: Tracked,
    *,
    lead: str = "",
    most: int | None = None,
    fits: Callable[[str], bool] | None = None,
    seconds: float = float("inf"),
    keep: bool = True,
    last_pin: int = 0,
    reader: Host | None = None,
) -> Brief:
    """It has `most` characters at most, and is made smaller until it `fits`.

    With `keep`, a context is about to start from it, and it is filed. That context has the pins up
    to `last_pin` already. `reader` is its host, if not the session's.
    """
    recording.catch_up(run, seconds)
    config, found, gaps = tracked.config(), digest.gather(run.ledger), recording.gaps(run)
    folder = tracked.session.project if run.id else run.record.project
    reader = reader or tracked.host
    others = list(dict.fromkeys(map(run.host_of, run.sessions)).keys() - {reader})
    instructions = [name for host in (reader, *others) for name in host.instruction_files]
    around = _surroundings(found, folder, instructions, config)
    began = next((entry.at for entry in found.inputs), 0.0)
    if run.id or time.time() - found.now < _RECENT_SECONDS:
        changed = changes.since_start(run.folder if run.id else None, folder, began, found.changed)
        modified = around.modified | _modified(
            [*found.changed, *(changed.files if changed else ())]
        )
        around = replace(around, changes=changed, modified=modified)
    if found.plan_files is not None:
        around = replace(around, draft_plan=_draft_plan(found.plan_files))
        lead = texts.LEAD_PLAN_ON if lead == texts.LEAD_GO_ON else lead
    lead = " ".join([lead, *(_of_other_agent(other, around) for other in others)]).strip()
    if workflow := bindings.load(run.home, run.id):
        from segue.runs import workflows  # YAML is slow to import.

        around = replace(around, workflow=workflows.for_brief(workflow, folder))
    try:
        repository = _repository(run, folder)
    except SegueError as error:
        repository, gaps = Repository(folder), [*gaps, f"the repository's pins ({error})"]
    pins = [pin for pin in repository.pins if pin.number > last_pin]
    around = replace(around, pins=pins, gaps=gaps)
    budget = config.brief_budget or brief.budget_for(tracked.reading().window.ceiling)
    text = brief.compile_brief(found, around, min(budget, most or budget), lead)
    while fits and not fits(text) and (budget := min(budget, len(text)) * 4 // 5):
        text = brief.compile_brief(found, around, budget, lead)
    if keep:
        tracked.apply(ev.PinsGiven(repository.last_pin))
    if keep and not run.is_stand_in:
        try:
            # Git and the project's files can still have what the record has forgotten.
            filed = forgotten.load(run.home).scrub(text)
            files.add_numbered(run.folder / "briefs", ".md", filed + "\n")
        except OSError as error:
            run.home.log_error("filing the brief", error)
    return Brief(text, warning(gaps))


def _of_other_agent(other: Host, around: Surroundings) -> str:
    text = texts.OTHER_AGENT.format(agent=other.title)
    if theirs := [name for name in around.foundation if name in other.instruction_files]:
        text += " " + texts.OTHER_INSTRUCTIONS.format(files=" and ".join(theirs))
    return text


def _repository(run: Run, folder: str) -> Repository:
    """For a bare transcript, nothing is stored."""
    if run.id:
        return scope.of(run.home, run.hosts, folder if os.path.isdir(folder) else run.top)
    return repositories.load(run.home, run.top) or Repository(run.top)


def warning(gaps: Sequence[str]) -> str:
    if not gaps:
        return ""
    lacks = one_line("; ".join(gaps), 500)
    return f"The brief lacks {lacks}. Say again what matters of that, and see `segue doctor`."


def _draft_plan(paths: list[str]) -> str:
    """Each session is given a file of its own, so the plan may be in an earlier one."""
    for path in filter(os.path.isfile, paths):
        with open(path, encoding="utf-8", errors="replace") as file:
            where = f"The plan so far is in {path}. If you are given a new plan file, copy it there"
            return clean(f"{where}:\n{file.read(20_000)}")
    return ""


def _surroundings(
    found: digest.Digest, folder: str, instructions: Sequence[str], config: Config
) -> Surroundings:
    if not os.path.isdir(folder):
        return Surroundings(project=clean(folder))
    git = project.git_state(folder)
    names = dict.fromkeys((*instructions, *config.foundation_files))
    named = note.paths(note.parse(found.notes[-1].text)) if found.notes else []
    known = [*found.changed, *found.read, *(git.changes if git else ())]
    there = [path for name in named if os.path.exists(path := os.path.join(folder, name))]
    return Surroundings(
        project=folder,
        git=clean(git.describe()) if git else "",
        foundation=tuple(name for name in names if os.path.isfile(os.path.join(folder, name))),
        missing=tuple(name for name in named if _is_missing(name, folder, known)),
        modified=_modified([*there, *found.changed] if found.notes else []),
    )


def _is_missing(name: str, folder: str, known: list[str]) -> bool:
    """Notes often give a file by the end of its path."""
    if os.path.exists(os.path.join(folder, name)):
        return False
    ending = "/" + name.removeprefix("./")
    if any(path.endswith(ending) and os.path.exists(path) for path in known):
        return False
    return name.startswith("/") or not project.tracks(folder, ending)


def _modified(paths: list[str]) -> dict[str, float]:
    return {path: os.path.getmtime(path) for path in paths if os.path.isfile(path)}
