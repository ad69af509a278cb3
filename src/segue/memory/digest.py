"""The ledger boiled down to what a brief can use, in bounded memory."""

import itertools
from dataclasses import dataclass, field
from functools import cached_property, partial

from segue import limits
from segue.display import count
from segue.memory import commands, note, setting
from segue.memory.facts import Does
from segue.memory.fitting import Section
from segue.memory.ledger import Entry, Kind, Ledger
from segue.memory.pastes import closing, opening

_HELD_CHARS = 8_000_000
"""Of the user's long inputs, only this much is held whole: the newest."""
_MOST = 20_000
_ENDS = """CASE WHEN length(text) > {0} * 2 + 5
    THEN substr(text, 1, {0}) || char(0) || substr(text, -{0}) ELSE text END"""
_RECENT_CALLS = 8
_CALLS_SINCE_NOTE = 60
_RECENT_REQUESTS = 4
_NOTES = 500


@dataclass
class Digest:
    """Lists are oldest first."""

    inputs: list[Entry] = field(default_factory=list)
    closings: list[Entry] = field(default_factory=list)
    notes: list[Entry] = field(default_factory=list)
    plans: list[Entry] = field(default_factory=list)
    todos: list[tuple[str, str]] = field(default_factory=list)
    todos_changed: Entry | None = None
    changed: dict[str, float] = field(default_factory=dict)
    """Each file, and when it was last changed."""
    read: list[str] = field(default_factory=list)
    commits: list[Entry] = field(default_factory=list)
    agents: list[Entry] = field(default_factory=list)
    running: list[Entry] = field(default_factory=list)
    activity: list[Entry] = field(default_factory=list)
    calls: int = 0
    unanswered: list[Entry] = field(default_factory=list)
    check: Entry | None = None
    """The latest run of the user's check for being done."""
    clipped: set[int] = field(default_factory=set)
    """Inputs of which only the two ends are held."""
    old_brief: list[Entry] = field(default_factory=list)
    """The parts of a brief whose own record is lost."""
    plan_files: list[str] | None = None
    """In plan mode, the files that the host has named for the plan; else None."""
    older_notes: int = 0
    """How many there are before those in `notes`."""

    checks: list[Entry] = field(default_factory=list)
    """The newest call of each command that tests, builds or lints."""
    summaries: list[Entry] = field(default_factory=list)
    """The host's newest summary, and any later recap."""
    places: list[Entry] = field(default_factory=list)
    turns: dict[int, list[Entry]] = field(default_factory=dict)
    """By the id of each recent request, the last of what followed it."""
    setting: list[Section] = field(default_factory=list)
    now: float = 0.0
    """The time of the newest entry."""

    @cached_property
    def parsed(self) -> list[tuple[Entry, note.Note]]:
        return [(entry, note.parse(entry.text)) for entry in self.notes]

    @cached_property
    def requests(self) -> list[Entry]:
        return [entry for entry in self.inputs if entry.state in ("task", "prompt", "command")]

    def last_said(self, before: int | None = None) -> Entry | None:
        """The newest input, or the newest before that index. `/model opus` replies to nothing."""
        earlier = reversed(range(len(self.inputs) if before is None else before))
        return next((self.inputs[i] for i in earlier if self.inputs[i].state != "setting"), None)


def _latest(ledger: Ledger, condition: str, most: int, ends: int) -> list[Entry]:
    """Of a longer text only the two `ends` are read."""
    order = f"{condition} AND NOT rewound ORDER BY id DESC LIMIT {most}"
    found = list(ledger.where(order, text=_ENDS.format(ends)))[::-1]
    for entry in found:
        head, is_cut, tail = entry.text.partition("\0")
        if is_cut:
            gap = f"[… segue recall {entry.name}]"
            entry.text = f"{opening(head, ends - 1)}\n{gap}\n{closing(tail, ends - 1)}"
    return found


def of_conversation(ledger: Ledger) -> Digest:
    """Only the user's words and the notes."""
    digest = Digest(notes=_latest(ledger, "kind = 'note'", _NOTES, 30_000))
    digest.notes.sort(key=lambda entry: entry.at)  # A slow fork's note can come after a newer one.
    if len(digest.notes) == _NOTES:
        digest.older_notes = ledger.count("note") - _NOTES
    _inputs(ledger, digest)
    return digest


def gather(ledger: Ledger) -> Digest:
    digest, latest = of_conversation(ledger), partial(_latest, ledger)
    replies = "kind = 'reply' AND state = 'closing'"
    digest.closings = latest(replies, 2000, 3000)[:-40] + latest(replies, 40, 20_000)
    digest.plans = list({plan.text: plan for plan in latest("kind = 'plan'", 20, 30_000)}.values())
    digest.todos = _todos(ledger)
    digest.todos_changed = next(iter(latest("kind IN ('todos', 'task')", 1, 1)), None)
    digest.changed = files(ledger, "edits")
    digest.read = [path for path in files(ledger, "reads") if path not in digest.changed]
    digest.commits = latest("kind = 'commit'", 200, 200)
    digest.agents = latest("kind = 'agent' AND text != ''", 30, 10_000)
    digest.check, digest.checks = ledger.newest("check"), checks(ledger)
    digest.running = running(ledger)
    digest.activity, digest.calls = _activity(ledger, digest.notes), ledger.count("tool")
    digest.old_brief = latest("kind = 'brief'", 8, 30_000)
    digest.places, digest.setting = latest("kind = 'place'", 200, 1), setting.sections(ledger)
    digest.summaries = latest("kind = 'summary' AND state = ''", 1, 20_000)
    since = max((entry.id for entry in digest.summaries), default=0)
    digest.summaries += latest(f"kind = 'summary' AND id > {since}", 1, 2000)
    digest.now = max((entry.at for entry in latest("kind != 'note'", 20, 1)), default=0.0)
    modes = latest("kind = 'mode'", 50, 1)[::-1]
    if planning := list(itertools.takewhile(lambda entry: entry.state == "plan", modes)):
        digest.plan_files = [entry.subject for entry in planning if entry.subject]
    since = said.id if (said := digest.last_said()) else 0
    failed = ledger.where("kind = 'tool' AND state != 'ok' AND NOT rewound AND id > ?", since)
    digest.unanswered = [entry for entry in failed if entry.does == "asks"][-5:]
    ids = [request.id for request in digest.requests[-_RECENT_REQUESTS:]]
    for first, last in itertools.pairwise([*ids, 2**62]):
        steps = "+kind IN ('tool', 'reply', 'own', 'interruption', 'check')"
        digest.turns[first] = latest(f"{steps} AND id > {first} AND id < {last}", 30, 1)
    return digest


def _activity(ledger: Ledger, notes: list[Entry]) -> list[Entry]:
    """The last steps, and any others that the newest note has not seen."""
    steps = recent(ledger, _CALLS_SINCE_NOTE if notes else _RECENT_CALLS, 3000)
    unseen = sum(step.at > notes[-1].at for step in steps) if notes else 0
    return steps[-max(unseen, _RECENT_CALLS) :]


def checks(ledger: Ledger) -> list[Entry]:
    """A command that goes on in the background has no result yet."""
    started = {entry.key.rpartition(":")[0] for entry in ledger.all_of("background")}
    done = "kind = 'tool' AND (state = 'ok' OR state = 'failed' OR state LIKE 'exit %')"
    calls = _latest(ledger, done, 2000, 1)[::-1]
    newest = commands.newest_checks([c for c in calls if c.does == "runs" and c.key not in started])
    ids = ", ".join(str(call.id) for call in newest[:8])
    return _latest(ledger, f"id IN ({ids})", 8, 100_000)


def gaps(ledger: Ledger) -> list[str]:
    """What the ledger itself shows to be missing from it."""
    found = []
    if ledger.newest("brief"):
        found.append("the record of the earlier contexts, of which only a brief is left")
    if ledger.newest("unlinked"):
        found.append("the start of a session, whose earlier file is gone")
    over = f"over the limit of {limits.LINE_BYTES // limits.MB} MB"
    causes: dict[Kind, str] = {"overlong": over, "garbled": "that cannot be read"}
    for kind, why in causes.items():
        if lines := ledger.count(kind):
            found.append(
                f"{count(lines, 'transcript line')} {why}, which may have held the user's words"
            )
    return found


def recent(ledger: Ledger, most: int, ends: int) -> list[Entry]:
    """The latest tool calls and the model's remarks between them, with their texts cut short."""
    condition = "((+kind = 'tool' AND state != 'not run') OR (+kind = 'reply' AND state = 'aside'))"
    return _latest(ledger, condition, most, ends)


def _inputs(ledger: Ledger, digest: Digest) -> None:
    held = 0
    found = ledger.where("kind = 'user' AND NOT rewound ORDER BY id DESC")
    for entry in itertools.islice(found, _MOST):
        held += len(entry.text)
        if held > _HELD_CHARS and len(entry.text) > 2000:
            entry.text = f"{opening(entry.text, 600)}\n{closing(entry.text, 600)}"
            digest.clipped.add(entry.id)
        digest.inputs.append(entry)
    digest.inputs.reverse()


def files(ledger: Ledger, does: Does) -> dict[str, float]:
    tools = [name for name in ledger.tools if ledger.tools[name] == does]
    # A rewind need not put files back, so a dead branch's changes still count.
    rows = ledger.db.execute(
        f"""SELECT subject, max(at) FROM entries WHERE kind IN ('tool', 'subtool')
        AND ref IN ({", ".join("?" * len(tools))}) AND state = 'ok' AND subject != ''
        GROUP BY subject ORDER BY max(id) DESC LIMIT {_MOST}""",
        tools,
    )
    return dict(reversed(rows.fetchall()))


def _todos(ledger: Ledger) -> list[tuple[str, str]]:
    states: dict[str, str] = {}
    subjects: dict[str, str] = {}
    for task in ledger.where("kind = 'task' AND NOT rewound ORDER BY id"):
        if task.state == "created":
            subjects[task.ref] = task.subject
            states[task.subject] = "pending"
        elif (old := subjects.get(task.ref)) is not None:
            subjects[task.ref] = new = task.subject or old
            state = states.get(old, "pending") if new == old else states.pop(old, "pending")
            states[new] = task.state or state
    newest = ledger.newest("todos")
    for line in newest.text.splitlines() if newest else ():
        state, _, subject = line.partition("\t")
        states[subject] = state
    return [(state, subject) for subject, state in states.items() if state != "deleted"]


def running(ledger: Ledger) -> list[Entry]:
    found: dict[str, Entry] = {}
    for entry in ledger.where("kind = 'background' ORDER BY id"):
        if entry.state == "running":
            found[entry.ref] = entry
        elif entry.state == "all ended":
            found.clear()
        else:
            found.pop(entry.ref, None)
    return list(found.values())
