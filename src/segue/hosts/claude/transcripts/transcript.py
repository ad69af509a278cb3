"""A transcript read forwards, row by row, from any point."""

from __future__ import annotations

import hashlib
import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from segue import files
from segue.errors import UsageError
from segue.gauge.steps import Context
from segue.hosts import lines
from segue.hosts.claude import edge, places
from segue.hosts.claude.transcripts import beside, copies, rewinds, steps, tools, words
from segue.hosts.fields import time_of
from segue.hosts.lines import GARBLED, OVERLONG, raw_rows
from segue.memory.facts import Fact, Queued, Replied, Rewound, Row, Said, Stated

_ROW_TYPES = ("user", "assistant", "system", "attachment", "summary", "progress")


def rows(path: str, offset: int = 0) -> Iterator[Row]:
    previous, has_branched = None, offset > 0
    branch, kept_rows = "", copies.Copies(path, offset)
    for raw, start, end in raw_rows(path, offset):
        if kept_rows.has(raw, start):
            previous = raw.get("uuid")
            yield Row([], 0, start, end, "")
            continue
        facts = list(_facts(raw, start))
        if raw.get("uuid") and not raw.get("isSidechain"):
            has_branched = has_branched or raw.get("parentUuid") != previous
            previous = raw["uuid"]
            if (has_branched or rewinds.is_first_turn(raw)) and rewinds.begins_turn(raw):
                has_branched = False
                if dropped := rewinds.dropped_before(path, raw, start):
                    kept = _keys(rewinds.ancestors(path, raw, start))
                    undone = _keys(copies.with_originals(path, dropped, start))
                    facts.insert(0, Rewound("", list(undone), kept))
                    branch = ""
        if facts and (now := _branch(raw)) not in ("", branch):
            branch = now
            facts.append(Stated(key_of(_name(raw, start), now), "place", "branch", subject=now))
        yield Row(facts, time_of(raw) if facts else 0, start, end, edge.text(raw.get("cwd")))


def _branch(raw: dict[str, Any]) -> str:
    """A subagent may work on a branch of its own."""
    name = edge.text(raw.get("gitBranch"))
    return "" if name == "HEAD" or raw.get("isSidechain") else name


def _name(raw: dict[str, Any], start: int) -> str:
    """A resumed session repeats earlier rows under their own uuids. Queue rows have none."""
    return edge.text(raw.get("uuid")) or f"{edge.text(raw.get('timestamp'))}@{start}"


def _keys(found: Iterable[dict[str, Any]]) -> Iterator[str]:
    return (fact.key for raw in found for fact in _facts(raw, 0))


def contexts(path: str) -> Iterator[Context]:
    kept_rows = copies.Copies(path)
    return steps.contexts(raw for raw, start, _ in raw_rows(path) if not kept_rows.has(raw, start))


def session_of(path: str) -> str:
    return os.path.basename(path).removesuffix(".jsonl")


def with_subagents(path: str) -> list[str]:
    return [path, *map(str, sorted(Path(path.removesuffix(".jsonl"), "subagents").glob("*.jsonl")))]


def all_in(folder: Path) -> list[Path]:
    """Main conversations only: a subagent has a context of its own, which no tier applies to."""
    found = (path for path in folder.rglob("*.jsonl") if path.is_file())
    return sorted(p for p in found if p.parent.name != "subagents" and p.name[:6] != "agent-")


def everything() -> list[str]:
    return [str(path) for path in all_in(Path(places.projects_folder()))]


def project_of(path: str) -> str:
    said = (raw for raw, _, _ in raw_rows(path) if raw.get("type") in ("user", "assistant"))
    return next((edge.text(raw["cwd"]) for raw in said if raw.get("cwd")), "")


def require(path: str) -> None:
    """Refuse a file that is not a transcript. An empty one is a session that has not begun."""
    advice = "Give a session's .jsonl file from ~/.claude/projects."
    if not os.path.isfile(path):
        raise UsageError(f"There is no transcript file at {path}. {advice}")
    with open(path, "rb") as file:
        head = file.read(4)
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    first = (raw for raw, _, _ in itertools.islice(raw_rows(path), 2000))
    if head and not any(raw.get("type") in _ROW_TYPES or "sessionId" in raw for raw in first):
        raise UsageError(f"{path} is not a Claude Code transcript, nor a Codex rollout. {advice}")


def key_of(*parts: str) -> str:
    return _digest(repr(parts))


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=10).hexdigest()


def _facts(raw: dict[str, Any], start: int) -> Iterator[Fact]:
    kind, row = raw.get("type"), _name(raw, start)
    message = edge.table(raw.get("message"))
    if raw.get("isSidechain"):
        yield from tools.of_subagent(raw, message)
    elif kind == "assistant":
        yield from _response(row, message)
        yield from _keyed(row, beside.of_response(message))
    elif kind == "user":
        yield from tools.results(raw, message)
        yield from _keyed(row, words.of_user_row(raw, message))
        yield from _keyed(row, beside.of_user_row(row, raw, message))
    elif kind == "attachment":
        attachment = edge.table(raw.get("attachment"))
        yield from _keyed(row, words.of_attachment(attachment))
        yield from _keyed(row, beside.of_attachment(attachment))
    elif kind == "queue-operation":
        yield from _keyed(row, words.of_queue_row(raw))
    elif raw.get("subtype") == "compact_boundary":
        yield Stated(key_of(row), "compaction")
    elif raw.get("subtype") == "away_summary":
        yield Stated(key_of(row), "summary", state="away", text=edge.text(raw.get("content")))
    elif kind == "system":
        yield from _keyed(row, beside.of_system_row(raw))
    elif kind == "pr-link" and (url := edge.text(raw.get("prUrl"))):
        yield Stated(key_of(kind, url), "place", "pull request", subject=url)
    elif kind == OVERLONG:
        yield Stated(key_of(row), "overlong")
    elif kind == GARBLED:
        yield Stated(key_of(row), "garbled")


def _keyed(row: str, facts: Iterator[Fact]) -> Iterator[Fact]:
    for fact in facts:
        fact.key = fact.key or _digest(f"({row!r}, {_spelling(fact)})")
        yield fact


def _spelling(fact: Fact) -> str:
    """Stored runs have keys made from these very strings. Changing one would double entries."""
    match fact:
        case Said():
            fields = f"how={fact.how!r}, text={fact.text!r}, about={fact.about!r}"
            return f"Said(key='', {fields}, parent={fact.parent!r})"
        case Queued():
            fields = f"operation={fact.operation!r}, text={fact.text!r}, human={fact.human!r}"
            return f"Queued(key='', {fields})"
        case Stated():
            fields = f"kind={fact.kind!r}, ref={fact.ref!r}, state={fact.state!r}"
            return (
                f"Stated(key='', {fields}, subject={fact.subject!r}, text={fact.text!r}, call='')"
            )
    raise ValueError("this fact has a key of its own")


def _response(row: str, message: dict[str, Any]) -> Iterator[Fact]:
    if message.get("model") == "<synthetic>":
        return
    response = edge.text(message.get("id")) or row
    if text := edge.content_text(message.get("content")).strip():
        yield Replied(key_of(row, text), response, text)
    for block in edge.tables(message.get("content")):
        if block.get("type") == "tool_use":
            yield from tools.call(block, response)


def last_rows(path: str, holding: bytes = b"") -> Iterator[dict[str, Any]]:
    """The newest first."""
    for line, _ in itertools.islice(lines.lines_backwards(path), 200):
        found = reversed(edge.objects(line)) if holding in line else ()
        yield from (row for row in found if not row.get("isSidechain"))


def cost(path: str) -> float:
    """The host writes this down when a session is cleared or closed."""
    states = (row for row in last_rows(path, b"cost-state") if row.get("type") == "cost-state")
    return edge.number(next(states, {}).get("totalCostUSD"))


def unpriced_tokens(path: str) -> int:
    return 0


def newest_of(project: str) -> str:
    """The transcript of the project's latest session, or nothing."""
    for path in places.transcripts_named_for(project):
        began = project_of(path)
        ended = next((edge.text(raw["cwd"]) for raw in last_rows(path) if raw.get("cwd")), "")
        # A session that moves to a worktree takes its transcript to that folder's name.
        has_moved = began and path not in places.transcripts_named_for(began)
        if files.is_same_folder(ended if has_moved else began, project):
            return path
    return ""


def stopped_by_hook(path: str) -> str:
    """A hook's words, if the last turn ended because it blocked the prompt or the next step."""
    for row in last_rows(path):
        attachment = edge.table(row.get("attachment"))
        if attachment.get("type") == "hook_stopped_continuation":
            return edge.text(attachment.get("message")) or "It gave no reason."
        if row.get("type") == "system" and row.get("preventContinuation"):
            return edge.text(row.get("content")).partition("Original prompt:")[0].strip()
        if row.get("type") in ("assistant", "user"):
            break
    return ""


def _first_row(path: str) -> dict[str, Any]:
    return next((raw for raw, _, _ in itertools.islice(raw_rows(path), 200) if raw.get("uuid")), {})


def began(path: str) -> float:
    return time_of(_first_row(path))


def shared_until(fork: str, origin: str) -> float:
    """A fork has copies of its origin's rows, under the same ids."""
    with open(origin, "rb") as file:
        wanted = edge.text(_first_row(fork).get("uuid")).encode("utf-8", "replace")
        if not (wanted and any(wanted in line for line in file)):
            return 0.0
    known = {edge.text(raw.get("uuid")) for raw, _, _ in raw_rows(origin)} - {""}
    shared = (raw for raw, _, _ in raw_rows(fork) if edge.text(raw.get("uuid")) in known)
    return max(map(time_of, shared), default=0.0)
