"""The one way to a brief, for every driver, hook and command."""

import contextlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from segue import texts
from segue.display import one_line
from segue.errors import SegueError
from segue.host import Host
from segue.memory import brief, digest
from segue.memory.layout import Surroundings
from segue.runs import briefs, recording, scope, surroundings
from segue.runs.run import Run
from segue.runs.tracking import Tracked
from segue.session import events as ev
from segue.store import repositories
from segue.store.repositories import Repository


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
    with briefs.turn(run.home, run.id) if keep else contextlib.nullcontext():
        recording.catch_up(run, seconds)
        config, found, gaps = tracked.config(), digest.gather(run.ledger), recording.gaps(run)
        folder = tracked.session.project if run.id else run.record.project
        reader = reader or tracked.host
        others = list(dict.fromkeys(map(run.host_of, run.sessions)).keys() - {reader})
        instructions = [name for host in (reader, *others) for name in host.instruction_files]
        around = surroundings.of(run, found, folder, [*instructions, *config.foundation_files])
        if found.plan_files is not None and lead == texts.LEAD_GO_ON:
            lead = texts.LEAD_PLAN_ON
        if lead and run.record.cut_short:
            lead += f" {texts.LEAD_CUT_SHORT}"
        lead = " ".join([lead, *(_of_other_agent(other, around) for other in others)]).strip()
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
            briefs.add(run.home, run.id, text)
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
