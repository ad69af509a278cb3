"""The ledger boiled down to what a brief can use, in bounded memory."""

import itertools
from dataclasses import dataclass, field

from segue import limits
from segue.display import count
from segue.memory.facts import Does
from segue.memory.ledger import Entry, Kind, Ledger

_HELD_CHARS = 8_000_000
"""Of the user's long inputs, only this much is held whole: the newest."""
_MOST = 20_000
_ENDS = """CASE WHEN length(text) > {0} * 2 + 5
    THEN substr(text, 1, {0}) || ' […] ' || substr(text, -{0}) ELSE text END"""
_RECENT_CALLS = 20
_NOTES = 500


@dataclass
class Digest:
    """Lists are oldest first."""

    inputs: list[Entry] = field(default_factory=list)
    closings: list[Entry] = field(default_factory=list)
    notes: list[Entry] = field(default_factory=list)
    plans: list[Entry] = field(default_factory=list)
    todos: list[tuple[str, str]] = field(default_factory=list)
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

    def last_said(self, before: int | None = None) -> Entry | None:
        """The newest input, or the newest before that index. `/model opus` replies to nothing."""
        earlier = reversed(range(len(self.inputs) if before is None else before))
        return next((self.inputs[i] for i in earlier if self.inputs[i].state != "setting"), None)


def gather(ledger: Ledger) -> Digest:
    def latest(condition: str, most: int, ends: int) -> list[Entry]:
        order = f"{condition} AND NOT rewound ORDER BY id DESC LIMIT {most}"
        return list(ledger.where(order, text=_ENDS.format(ends)))[::-1]

    digest = Digest(
        closings=latest("kind = 'reply' AND state = 'closing'", 2000, 3000),
        notes=latest("kind = 'note'", _NOTES, 30_000),
        plans=list({plan.text: plan for plan in latest("kind = 'plan'", 20, 30_000)}.values()),
        todos=_todos(ledger),
        changed=_files(ledger, "edits"),
        commits=latest("kind = 'commit'", 200, 200),
        agents=latest("kind = 'agent' AND text != ''", 30, 2000),
        check=ledger.newest("check"),
        running=running(ledger),
        activity=recent(ledger, _RECENT_CALLS, 300),
        calls=ledger.count("tool"),
        old_brief=latest("kind = 'brief'", 8, 30_000),
    )
    modes = latest("kind = 'mode'", 50, 1)[::-1]
    if planning := list(itertools.takewhile(lambda entry: entry.state == "plan", modes)):
        digest.plan_files = [entry.subject for entry in planning if entry.subject]
    if len(digest.notes) == _NOTES:
        digest.older_notes = ledger.count("note") - _NOTES
    digest.read = [p for p in _files(ledger, "reads") if p not in digest.changed]
    _inputs(ledger, digest)
    since = said.id if (said := digest.last_said()) else 0
    failed = ledger.where("kind = 'tool' AND state != 'ok' AND NOT rewound AND id > ?", since)
    digest.unanswered = [entry for entry in failed if entry.does == "asks"][-5:]
    return digest


def gaps(ledger: Ledger) -> list[str]:
    """What the ledger itself shows to be missing from it."""
    found = []
    if ledger.newest("brief"):
        found.append("the record of the earlier contexts, of which only a brief is left")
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
    condition = (
        "((+kind = 'tool' AND state != 'not run') OR (+kind = 'reply' AND state = 'aside')) "
        f"AND NOT rewound ORDER BY id DESC LIMIT {most}"
    )
    return list(ledger.where(condition, text=_ENDS.format(ends)))[::-1]


def _inputs(ledger: Ledger, digest: Digest) -> None:
    held = 0
    found = ledger.where("kind = 'user' AND NOT rewound ORDER BY id DESC")
    for entry in itertools.islice(found, _MOST):
        held += len(entry.text)
        if held > _HELD_CHARS and len(entry.text) > 2000:
            entry.text = f"{entry.text[:600]}\n{entry.text[-600:]}"
            digest.clipped.add(entry.id)
        digest.inputs.append(entry)
    digest.inputs.reverse()


def _files(ledger: Ledger, does: Does) -> dict[str, float]:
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
