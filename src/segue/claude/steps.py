"""A transcript as contexts, each a series of responses with what came between them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from segue import texts
from segue.claude import edge, tail, tools, transcript
from segue.claude.facts import Called

_OWN = ("Segue: ", "Segue brief, part ", texts.BRIEF_TITLE)


@dataclass(slots=True)
class Step:
    """One response, and what was added before the next."""

    id: str
    fill: int
    inputs: int
    bytes_per_token: float
    calls: list[tuple[str, str]] = field(default_factory=list)
    """Each tool, and the start of its subject."""
    added_bytes: int = 0


@dataclass(slots=True)
class Context:
    resumed: bool = False
    """Whether it began with a compaction or a brief."""
    steps: list[Step] = field(default_factory=list)
    own_bytes: int = 0
    """Segue's warnings and alerts."""
    brief_bytes: int = 0
    compaction: str = ""
    """The trigger of the compaction that ended it."""
    compacted_at: int = 0


def contexts(path: str) -> Iterator[Context]:
    context, rows = Context(), set()
    for row, _, _ in transcript.raw_rows(path):
        name = edge.text(row.get("uuid"))
        if row.get("isSidechain") or name in rows:
            continue
        rows |= {name} - {""}
        if row.get("subtype") == "compact_boundary":
            about = edge.table(row.get("compactMetadata"))
            context.compaction = edge.text(about.get("trigger")) or "unknown"
            last = context.steps[-1].fill if context.steps else 0
            context.compacted_at = edge.count(about.get("preTokens")) or last
            yield context
            context = Context(resumed=True)
        elif row.get("type") == "assistant":
            _response(context, edge.table(row.get("message")), name)
        else:
            _input(context, row)
    yield context


def _response(context: Context, message: dict[str, Any], row: str) -> None:
    if not (fill := edge.fill(message)):
        return
    key = edge.text(message.get("id")) or row
    if not (key and context.steps and context.steps[-1].id == key):
        rate = tail.bytes_per_token(edge.text(message.get("model")))
        context.steps.append(Step(key, fill, edge.input_tokens(edge.usage(message)), rate))
    step = context.steps[-1]
    step.fill = fill
    for block in edge.tables(message.get("content")):
        if block.get("type") == "tool_use":
            found = tools.call(block, key)
            step.calls += [(f.tool, f.subject[:200]) for f in found if isinstance(f, Called)]


def _input(context: Context, row: dict[str, Any]) -> None:
    if context.steps:
        context.steps[-1].added_bytes += tail.added_by(row)
    attachment = edge.table(row.get("attachment"))
    given = attachment.get("content") if attachment.get("type") == "hook_additional_context" else []
    said = edge.content_text(edge.table(row.get("message")).get("content"))
    for text in (said, *map(edge.text, given if isinstance(given, list) else [given])):
        if text.startswith(_OWN):
            is_brief = texts.BRIEF_TITLE in text or text.startswith(_OWN[1])
            size = len(text.encode("utf-8", "replace"))
            context.brief_bytes += size * is_brief
            context.own_bytes += size * (not is_brief)
            context.resumed |= is_brief
