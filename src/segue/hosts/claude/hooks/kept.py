"""The last steps of a conversation, which a cut in place keeps as real messages.

The module gives them in two forms. Its `rows` hold one block each, and are what can be kept. The
API's `messages` show which rows are one response, and the thinking and pictures that rows hide.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from segue import texts
from segue.hosts.claude import edge, tail
from segue.hosts.claude.transcripts import tools
from segue.memory.facts import Fact

Raw = dict[str, Any]

_MOST_STEPS = 3
_MOST_BYTES = 17_000
"""About 8,000 tokens."""
_BLOCK_BYTES = 60
"""What the API puts around a block."""


@dataclass
class _Step:
    """One whole response, and the results and prompts that follow it."""

    rows: list[Raw] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)
    """The ids of its calls, and its texts."""

    @property
    def is_paired(self) -> bool:
        return _ids(self.rows, "toolUses") == _ids(self.rows, "toolResults")


def how_many(rows: list[Raw], messages: list[Raw]) -> int:
    """The number of last rows to keep. Words that the model has yet to answer are always kept."""
    responses = [message for message in messages if message.get("role") == "assistant"]
    count, room = 0, _MOST_BYTES
    for step in reversed(_steps(rows, responses)[-_MOST_STEPS:]):
        room -= sum(map(_shown_bytes, step.rows)) + _hidden_bytes(step, messages)
        if room < 0 or not step.is_paired:
            break
        count += len(step.rows)
    return max(count, _unanswered(rows))


def _steps(rows: list[Raw], responses: list[Raw]) -> list[_Step]:
    """A result can come before the rest of its response. The first step may lack its start."""
    steps, before = [_Step()], None
    together = [set(_marks_of(response)) for response in responses]
    for row in rows:
        if _is_line_of_a_cut(row):
            steps = [_Step()]
        elif row.get("role") == "assistant" and before != "assistant":
            calls, earlier = _ids([row], "toolUses"), _ids(steps[-1].rows, "toolUses")
            if not any(calls & marks and earlier & marks for marks in together):
                steps.append(_Step())
        steps[-1].rows.append(row)
        steps[-1].marks |= _ids([row], "toolUses") | ({edge.text(row.get("text"))} - {""})
        before = row.get("role")
    return steps[1:]


def _is_line_of_a_cut(row: Raw) -> bool:
    return row.get("role") == "user" and edge.text(row.get("text")).startswith(texts.CUT_OPENING)


def _ids(rows: list[Raw], kind: str) -> set[str]:
    return {edge.text(one.get("tool_use_id")) for row in rows for one in edge.tables(row.get(kind))}


def _marks_of(message: Raw) -> Iterator[str]:
    for block in edge.tables(message.get("content")):
        if mark := edge.text(block.get("id") or block.get("text")):
            yield mark


def _shown_bytes(row: Raw) -> int:
    inputs = [str(call.get("input")) for call in edge.tables(row.get("toolUses"))]
    outputs = [edge.text(result.get("text")) for result in edge.tables(row.get("toolResults"))]
    return _BLOCK_BYTES + tail.size("".join([edge.text(row.get("text")), *inputs, *outputs]))


def _hidden_bytes(step: _Step, messages: list[Raw]) -> int:
    """Its thinking, and the pictures that follow it. Of two alike, the later response counts."""
    for i in reversed(range(len(messages))):
        marks = set(_marks_of(messages[i]))
        if messages[i].get("role") == "assistant" and marks and marks <= step.marks:
            blocks = [b for one in messages[i : i + 2] for b in edge.tables(one.get("content"))]
            return sum(map(_hidden_in, blocks))
    return 0


def _hidden_in(block: Raw) -> int:
    """Thinking may be given in short, or not at all, and then its signature has the whole."""
    if block.get("type") in ("thinking", "redacted_thinking"):
        return max(len(edge.text(block.get(name))) for name in ("thinking", "signature", "data"))
    inner = [block, *edge.tables(block.get("content"))]
    return tail.size([one for one in inner if one.get("type") in ("image", "document")])


def _unanswered(rows: list[Raw]) -> int:
    count = 0
    for row in reversed(rows):
        if row.get("role") != "user" or row.get("toolResults") or _is_line_of_a_cut(row):
            break
        count += 1
    return count


def facts(rows: list[Raw]) -> Iterator[Fact]:
    """The calls with their results. The transcript adds the rest when it has them."""
    results = [one for row in rows for one in edge.tables(row.get("toolResults"))]
    by_call = {edge.text(result.get("tool_use_id")): result for result in results}
    for call in (call for row in rows for call in edge.tables(row.get("toolUses"))):
        key = edge.text(call.get("tool_use_id"))
        if result := by_call.get(key):
            asked = {"id": key, "name": call.get("tool"), "input": call.get("input")}
            yield from tools.call(asked, "")
            block = {"type": "tool_result", "tool_use_id": key, "content": result.get("text")}
            message = {"content": [block | {"is_error": result.get("isError")}]}
            yield from tools.results({"toolUseResult": result.get("result")}, message)
