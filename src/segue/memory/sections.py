"""What a brief says, in what order, and what gives way to what."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from textwrap import indent

from segue.display import one_line
from segue.memory import note as notes
from segue.memory.digest import Digest
from segue.memory.fitting import Form, Section
from segue.memory.ledger import Entry
from segue.memory.pastes import ends, excerpt, shape, typed_size
from segue.memory.quoting import quote, quote_line, verbatim
from segue.memory.ranks import Rank

INPUT = "user input"
PARTS_OF_NOTES = ("next action", "state", "dead ends", "decisions", "doubts", "text")
_SHORT, _PASTE, _ANSWER = 400, 2000, 60
_QUIET = ("edits", "reads", "tracks")
"""Tools whose output says nothing that the file or the list does not."""
_HOW = {
    "queued": ", during a turn",
    "rejection": ", refusing the call above",
    "comment": ", while approving",
    "answer": ", answering",
}


@dataclass(frozen=True)
class Surroundings:
    """What is true outside the ledger as the brief is made."""

    project: str = ""
    git: str = ""
    foundation: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    """Paths in the newest note that do not exist."""
    modified: dict[str, float] = field(default_factory=dict)
    workflow: str = ""
    """Its resumption prompt, which does its own quoting."""
    gaps: Sequence[str] = ()
    draft_plan: str = ""
    """In plan mode, the path and the text of the plan so far."""


def build(digest: Digest, around: Surroundings) -> list[Section]:
    requests = [i for i, e in enumerate(digest.inputs) if e.state in ("task", "prompt", "command")]
    now = requests[-1] if requests else 0
    parsed = [(entry, notes.parse(entry.text)) for entry in digest.notes]
    talk = _Conversation(digest)
    return [
        talk.section("## Asked now", range(now, len(digest.inputs)), current=True),
        _plan_mode(digest, around),
        *_newest_note(digest, around, parsed),
        _failed_check(digest.check),
        _last_word(digest),
        _missing(digest, around),
        _listing("## Workflow", "workflow state", [around.workflow], Rank.WORKFLOW, str),
        talk.section(_EARLIER, range(now), current=False),
        _accumulated(Section(_DEAD_ENDS, floor=0.14), "dead ends", parsed, notes.DEAD_ENDS),
        _accumulated(Section("## Decisions", floor=0.07), "decisions", parsed, notes.DECISIONS),
        _accumulated(Section(_DOUBTS, floor=0.03), "doubts", parsed, notes.DOUBTS),
        _unparsed(parsed[:-1]),
        _plans(digest),
        *_work(digest, around),
        _activity(digest),
    ]


_EARLIER = (
    "## Earlier requests, oldest first\n"
    "These are past. Their rules still hold, and a later word overrides an earlier one. "
    "What was finished or cancelled is not to be done again."
)
_DEAD_ENDS = "## Dead ends: do not try these again"
_DOUBTS = "## Doubts and open questions\nEach stays open until the user's own words settle it."


class _Conversation:
    """The user's inputs, each with the model's closing message before it."""

    def __init__(self, digest: Digest) -> None:
        self.digest = digest
        self.ids = [entry.id for entry in digest.closings]
        self.shapes = Counter(shape(entry.text) for entry in digest.inputs)
        self.newest = {entry.text: entry.id for entry in digest.inputs}

    def section(self, heading: str, which: range, *, current: bool) -> Section:
        section = Section(heading)
        for i in which:
            entry = self.digest.inputs[i]
            if entry.subject:
                rank = Rank.SHORT_INPUT if entry.state == "answer" else Rank.QUESTION
                section.add("", "", (Rank.NOW if current else rank, quote_line(entry.subject)))
            elif reply := self._reply_before(i):
                section.add("", "", *self._reply_forms(reply, entry, current=current))
            section.add(INPUT, entry.name, *self._forms(entry, current=current, first=i == 0))
        return section

    def _reply_before(self, i: int) -> Entry | None:
        inputs = self.digest.inputs
        at = bisect_left(self.ids, inputs[i].id) - 1
        if at < 0 or inputs[i].state == "setting":
            return None
        said = self.digest.last_said(i)
        return None if said and said.id > self.ids[at] else self.digest.closings[at]

    def _reply_forms(
        self, reply: Entry, entry: Entry, *, current: bool
    ) -> list[tuple[float, Form]]:
        def form(size: int) -> str:
            flat = one_line(reply.text)
            if len(flat) > size + 20:
                flat = f"{flat[: size // 3]} […{reply.name}] {flat[-size * 2 // 3 :]}"
            return quote(f"You: {flat}")

        fuller = Rank.LATEST if current else Rank.DETAIL
        return [
            (_rank_of_reply(reply, entry, current), partial(form, 240)),
            (fuller, partial(form, 1500 if current else 700)),
        ]

    def _forms(self, entry: Entry, *, current: bool, first: bool) -> list[tuple[float, Form]]:
        label = f"{entry.name} user{_HOW.get(entry.state, '')}"
        size = len(entry.text)

        def form(most: int) -> str:
            return verbatim(label, excerpt(entry.text, most, entry.name))

        if entry.id in self.digest.clipped:
            label += f" (the two ends; segue recall {entry.name})"
        if size > _ANSWER and self.newest[entry.text] != entry.id:
            return [(Rank.REPETITIVE_INPUT, f"{label}: (as in e{self.newest[entry.text]} below)")]
        whole = partial(verbatim, label, entry.text)
        leads = Rank.NOW if current else Rank.SHORT_INPUT if first else None
        typed = typed_size(entry.text)
        if size <= _PASTE and typed and leads is None and size > typed + _SHORT:
            return [(Rank.INPUT, partial(form, typed)), (Rank.SMALL_PASTE, whole)]
        if size <= _PASTE:
            rank = Rank.SHORT_INPUT if size <= _SHORT else Rank.INPUT
            # Where not all fit, one of a kind is worth more than one of a series.
            rank = Rank.REPETITIVE_INPUT if self.shapes[shape(entry.text)] > 3 else rank
            if leads is None:
                return [(rank + size / 10_000, whole)]
            rank = Rank.WHOLE_NOW if current else Rank.WHOLE_FIRST_INPUT
            return [(leads, partial(form, 200)), (rank, whole)]
        forms: list[tuple[float, Form]] = [
            (Rank.INPUT if leads is None else leads, partial(form, min(typed or 500, 500))),
            (Rank.TYPED_IN_PASTE, partial(form, typed or 500)),
            (Rank.MORE_REQUEST if leads is not None else Rank.MORE_PASTE, partial(form, _PASTE)),
        ]
        # The task is the measure of all the work, so it comes whole before any other long text.
        rank = Rank.WHOLE_PASTE if leads is None else Rank.WHOLE_REQUEST
        rank = Rank.WHOLE_NOTE if entry.state == "task" else rank
        steps = (6000, 12_000, 20_000) if leads is not None else ()
        forms += [(rank + 0.1, partial(form, most)) for most in steps if most < size]
        return [*forms, (rank + 0.2, whole)] if size < 2_000_000 else forms


def _rank_of_reply(reply: Entry, answer: Entry, is_current: bool) -> Rank:
    """A short answer means nothing without its question."""
    if len(answer.text) > _ANSWER or not (_asks(reply.text) or len(answer.text) < 16):
        return Rank.OUTCOME
    return Rank.NOW if is_current else Rank.QUESTION


def _asks(text: str) -> bool:
    return any(mark in text[-600:] for mark in "?？؟")


def _graded(entry: Entry, text: str, *steps: tuple[float, int]) -> list[tuple[float, Form]]:
    return [(rank, quote(ends(text, size, entry.name))) for rank, size in steps]


def _newest_note(
    digest: Digest, around: Surroundings, parsed: list[tuple[Entry, notes.Note]]
) -> list[Section]:
    action = Section("## Next action", floor=0.04)
    state = Section("## State of the work", floor=0.05)
    if not parsed:
        action.add("", "", (Rank.NOTE, "There is no note. Work it out from the record below."))
        return [action]
    entry, note = parsed[-1]
    by = (
        f"a note that {one_line(note.author)} wrote from the record" if note.author else "your note"
    )
    action.heading += f", from {by} ({entry.name})"
    steps = ((Rank.NOW, 200), (Rank.NEXT_ACTION, 1500), (Rank.WHOLE_NOTE, 60_000))
    lead = note.answers[notes.NEXT] or (note.rest if not any(note.answers) else "")
    if lead:
        action.add("next action", entry.name, *_graded(entry, lead, *steps))
    for remark in _checks(digest, around, entry, note):
        action.add("", "", (Rank.WARNINGS, remark))
    for text in (note.answers[notes.STATE], note.rest):
        if text and text != lead:
            sizes = ((Rank.NOTE, 300), (Rank.MORE_NOTE, 1500), (Rank.WHOLE_NOTE, 60_000))
            forms = _graded(entry, text, *sizes)
            state.add("state", entry.name, *forms)
    return [action, state]


def _checks(digest: Digest, around: Surroundings, entry: Entry, note: notes.Note) -> list[str]:
    def paths(found: list[str]) -> str:
        more = f" and {len(found) - 12} more" if len(found) > 12 else ""
        return quote_line(", ".join(_relative(p, around) for p in found[:12]) + more, 900)

    remarks = []
    if (said := digest.last_said()) and said.at > entry.at:
        remarks.append("The user has spoken since this note, and their words come first.")
    elif note.status == "waiting":
        remarks.append("The note says that the work waits for the user, who has not answered.")
    elif note.status == "done":
        remarks.append("The note says that the task is done.")
    if any(step.kind == "tool" and step.at > entry.at for step in digest.activity):
        remarks.append(
            "There is no note on the latest work: this one is older, so its next action may be "
            "done already. Check it against the latest activity below."
        )
    if around.missing:
        remarks.append(f"The note names a path that does not exist:\n{paths([*around.missing])}")
    times = digest.changed | around.modified
    if later := [path for path, at in times.items() if at > entry.at]:
        remarks.append(f"Files changed after the note was written:\n{paths(later)}")
    return remarks


def _failed_check(check: Entry | None) -> Section:
    section = Section("## The task is not done until the user's check passes. It last failed")
    if check and check.state != "ok":
        text = f"$ {check.subject} [{check.state}]\n{check.text}"
        section.add("", "", *_graded(check, text, (Rank.WARNINGS, 500), (Rank.STATE, 3000)))
    return section


def _last_word(digest: Digest) -> Section:
    """What the model said or asked after the user's newest input."""
    since = said.id if (said := digest.last_said()) else 0
    replies = [entry for entry in digest.closings if entry.id > since][-4:]
    is_open = bool(digest.unanswered) or any(_asks(reply.text) for reply in replies)
    section = Section(
        "## Open question\nThe user has not answered. It stays open, and nothing here approves it."
        if is_open
        else "## Your closing message\nThe user has not replied to it."
    )
    for reply in replies:
        first = Rank.LAST_WORD if reply is replies[-1] or _asks(reply.text) else Rank.STATE
        section.add("", "", *_graded(reply, reply.text, (first, 500), (Rank.LATEST, 6100)))
    for call in digest.unanswered:
        section.add("open question", call.name, (Rank.LAST_WORD, quote_line(call.subject, 600)))
    return section


def _plan_mode(digest: Digest, around: Surroundings) -> Section:
    section = Section("## Plan mode")
    if digest.plan_files is not None:
        rule = "The session is in plan mode. Change nothing until the user has approved a plan."
        section.add("", "", (Rank.NOW, rule))
        sizes = ((Rank.WARNINGS, 600), (Rank.WHOLE_NOTE, 20_000))
        if around.draft_plan:
            section.add("draft plan", "", *((r, quote(around.draft_plan[:n])) for r, n in sizes))
    return section


def _missing(digest: Digest, around: Surroundings) -> Section:
    section = Section("## Missing from the record\nAsk the user if the work needs it.", floor=0.1)
    for gap in around.gaps:
        section.add("gap", "", (Rank.NOW, quote_line(f"{gap}.")))
    for entry in digest.old_brief:
        text = f"({entry.name}) The brief that is left:\n{entry.text}"
        steps = ((Rank.NOTE, 2000), (Rank.PASTE_ENDS, 10_000), (Rank.WHOLE_NOTE, 60_000))
        section.add("earlier brief", entry.name, *_graded(entry, text, *steps))
    return section


def _accumulated(
    section: Section, what: str, parsed: list[tuple[Entry, notes.Note]], question: int
) -> Section:
    seen: set[str] = set()
    for entry, note in parsed:
        lines = [line for line in note.answers[question].splitlines() if line.strip()]
        # A model that repeats an earlier note costs nothing. A short line is part of its context.
        new = [line for line in lines if line.strip() not in seen]
        text = "\n".join(line for line in lines if line in new or len(line) < 12) if new else ""
        seen.update(line.strip() for line in lines)
        if text:
            rank = (
                Rank.NOTE if question == notes.DEAD_ENDS or entry is parsed[-1][0] else Rank.INPUT
            )
            steps = ((rank, 200), (rank + 0.1, 800), (Rank.WHOLE_NOTE, 60_000))
            section.add(what, entry.name, *_graded(entry, f"({entry.name}) {text}", *steps))
    return section


def _unparsed(parsed: list[tuple[Entry, notes.Note]]) -> Section:
    """A note with no headings may hold dead ends anywhere, so it stays."""
    section = Section("## Earlier notes, whose next actions are past", floor=0.04)
    for entry, note in parsed:
        if note.rest and (not any(note.answers) or "\n" in note.rest):
            steps = ((Rank.PASTE_ENDS, 800), (Rank.PLAN, 60_000))
            section.add("text", entry.name, *_graded(entry, note.rest, *steps))
    return section


def _plans(digest: Digest) -> Section:
    section = Section("## Plans that the user approved, oldest first")
    for plan in digest.plans:
        steps: list[tuple[float, int]] = [(Rank.OUTCOME, 400), (Rank.WHOLE_PASTE, 60_000)]
        if plan is digest.plans[-1]:
            steps = [(Rank.STATE, 1200), (Rank.PLAN, 5000), (Rank.WHOLE_PLAN, 60_000)]
        section.add("plan", plan.name, *_graded(plan, f"({plan.name}) {plan.text}", *steps))
    return section


def _relative(path: str, around: Surroundings) -> str:
    return path.removeprefix(around.project + "/") if around.project else path


def _listing(
    heading: str, noun: str, lines: list[str], rank: float, form: Callable[[str], str] = quote_line
) -> Section:
    section = Section(heading)
    for line in filter(None, lines):
        section.add(noun, "", (rank, partial(form, line)))
    return section


def _work(digest: Digest, around: Surroundings) -> list[Section]:
    todos = Section("## Todos")
    for state, subject in digest.todos:
        rank = Rank.OUTCOME if state == "completed" else Rank.STATE
        todos.add("todo", "", (rank, quote_line(f"[{state}] {subject}")))
    agents = Section("## What subagents concluded")
    for entry in digest.agents:
        text = f"({entry.name}) {one_line(entry.subject, 100)}: {entry.text}"
        forms = _graded(entry, text, (Rank.OUTCOME, 400), (Rank.DETAIL, 2000))
        agents.add("subagent report", entry.name, *forms)
    changed = [_relative(path, around) for path in digest.changed]
    read = [_relative(path, around) for path in digest.read[-40:]]
    running = [f"{entry.ref}: {entry.subject}" for entry in digest.running]
    commits = [f"{entry.subject} {entry.text}" for entry in digest.commits]
    foundation = "## Foundation files: read any that you have not been given"
    return [
        todos,
        _listing("## Still running in the background", "background job", running, Rank.NOTE),
        _listing("## Project folder", "", [around.project], Rank.PROJECT),
        _listing("## Files changed", "changed file", changed, Rank.CHANGED),
        _listing("## Commits", "commit", commits, Rank.COMMITS),
        _listing("## Git", "", [around.git], Rank.STATE, quote),
        _listing(foundation, "foundation file", list(around.foundation), Rank.CHANGED),
        agents,
        _listing("## Files read", "", read, Rank.FILES_READ),
    ]


def step(entry: Entry, output: int = 0) -> str:
    """A tool call with how it ended and up to `output` characters of its result, or a remark."""
    if entry.kind == "reply":
        return quote_line(f"You: {entry.text}", max(output, 240))
    ending = entry.state or "no result seen"
    head = quote(f"({entry.name}) {one_line(f'{entry.ref} {entry.subject}', 240)} [{ending}]")
    if not output or not entry.text or (entry.does in _QUIET and entry.state == "ok"):
        return head
    return f"{head}\n{quote(indent(ends(entry.text, output, entry.name), '    '))}"


def _activity(digest: Digest) -> Section:
    section = Section("## Latest activity, oldest first")
    for age, entry in zip(range(len(digest.activity), 0, -1), digest.activity, strict=True):
        rank = Rank.LAST_STEPS if age <= 2 else Rank.LATEST if age <= 8 else Rank.ACTIVITY
        forms: list[tuple[float, Form]] = [(rank, step(entry))]
        if age <= 6 or entry.state not in ("ok", "aside"):
            forms.append((Rank.LAST_OUTPUT if age <= 2 else Rank.DETAIL, step(entry, 620)))
        section.add("tool call" if entry.kind == "tool" else "", entry.name, *forms)
    return section
