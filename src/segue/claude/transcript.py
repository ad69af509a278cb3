"""A transcript read forwards, row by row, from any point."""

from __future__ import annotations

import hashlib
import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, BinaryIO

from segue import limits
from segue.claude import edge, tail, tools, words
from segue.claude.facts import Fact, Replied, Stated
from segue.errors import UsageError

_ROW_TYPES = ("user", "assistant", "system", "attachment", "summary", "progress")
_OVERLONG = "segue: overlong"


@dataclass(slots=True)
class Row:
    facts: list[Fact]
    at: float
    start: int
    resume_at: int
    """Where the next read should begin."""
    folder: str


def raw_rows(path: str, offset: int = 0) -> Iterator[tuple[dict[str, Any], int, int]]:
    """Each object, with where its line starts and where the next read should begin."""
    with open(path, "rb") as file:
        file.seek(offset)
        while line := file.readline(limits.LINE_BYTES):
            if len(line) == limits.LINE_BYTES and not line.endswith(b"\n"):
                end = _skip_line(file)
                yield {"type": _OVERLONG}, offset, end
                offset = end
                continue
            # A last line may be half written, so it is read again next time.
            end = offset + len(line) if line.endswith(b"\n") else offset
            for raw in edge.objects(line):
                yield raw, offset, end
            offset = end


def _skip_line(file: BinaryIO) -> int:
    while (piece := file.readline(limits.MB)) and not piece.endswith(b"\n"):
        pass
    return file.tell()


def rows(path: str, offset: int = 0) -> Iterator[Row]:
    for raw, start, end in raw_rows(path, offset):
        facts = list(_facts(raw, start))
        yield Row(facts, _time(raw) if facts else 0, start, end, edge.text(raw.get("cwd")))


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
        raise UsageError(f"{path} is not a Claude Code transcript. {advice}")


def _time(raw: dict[str, Any]) -> float:
    try:
        return datetime.fromisoformat(edge.text(raw.get("timestamp"))).timestamp()
    except (ValueError, OverflowError):
        return 0.0


def key_of(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode("utf-8", "replace"), digest_size=10).hexdigest()


def _facts(raw: dict[str, Any], start: int) -> Iterator[Fact]:
    kind = raw.get("type")
    # A resumed session repeats earlier rows under their own uuids. Queue rows have none.
    row = edge.text(raw.get("uuid")) or f"{edge.text(raw.get('timestamp'))}@{start}"
    message = edge.table(raw.get("message"))
    if raw.get("isSidechain"):
        yield from tools.of_subagent(raw, message)
    elif kind == "assistant":
        yield from _response(row, message)
    elif kind == "user":
        yield from tools.results(raw, message)
        yield from _keyed(row, words.of_user_row(raw, message))
    elif kind == "attachment":
        yield from _keyed(row, words.of_attachment(edge.table(raw.get("attachment"))))
    elif kind == "queue-operation":
        yield from _keyed(row, words.of_queue_row(raw))
    elif raw.get("subtype") == "compact_boundary":
        yield Stated(key_of(row), "compaction")
    elif kind == _OVERLONG:
        yield Stated(key_of(row), "overlong")


def _keyed(row: str, facts: Iterator[Fact]) -> Iterator[Fact]:
    for fact in facts:
        fact.key = fact.key or key_of(row, fact)
        yield fact


def _response(row: str, message: dict[str, Any]) -> Iterator[Fact]:
    if message.get("model") == "<synthetic>":
        return
    response = edge.text(message.get("id")) or row
    if text := edge.content_text(message.get("content")).strip():
        yield Replied(key_of(row, text), response, text)
    for block in edge.tables(message.get("content")):
        if block.get("type") == "tool_use":
            yield from tools.call(block, response)


def last_rows(path: str) -> Iterator[dict[str, Any]]:
    """The newest first."""
    for line, _ in itertools.islice(tail.lines_backwards(path), 200):
        yield from (row for row in reversed(edge.objects(line)) if not row.get("isSidechain"))


def cost(path: str) -> float:
    """The host writes this down when a session is cleared or closed."""
    states = (row for row in last_rows(path) if row.get("type") == "cost-state")
    return edge.number(next(states, {}).get("totalCostUSD"))
