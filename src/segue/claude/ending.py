"""How a session's transcript ends, for the times when no hook says."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from segue.claude import edge, stream, tail, words

_ROWS = 200


def _last_rows(path: str) -> Iterator[dict[str, Any]]:
    for line, _ in itertools.islice(tail.lines_backwards(path), _ROWS):
        yield from (row for row in reversed(edge.objects(line)) if not row.get("isSidechain"))


def of_last_turn(path: str) -> tuple[str, str]:
    """`empty`, `ended`, `interrupted`, or a kind of fault; and the host's words for a fault."""
    for row in _last_rows(path):
        content = edge.table(row.get("message")).get("content")
        text = edge.content_text(content)
        if row.get("isApiErrorMessage"):
            return stream.fault_kind(edge.text(row.get("error")), text), text
        if row.get("type") == "assistant" or row.get("isCompactSummary"):
            return "ended", ""
        if row.get("type") == "user" and not row.get("isMeta"):
            if not words.unwrap(text).startswith(("<command-name", "<local-command", "<bash-")):
                return "interrupted", ""
    return "empty", ""


def cost(path: str) -> float:
    """The host writes this down when a session is cleared or closed."""
    states = (row for row in _last_rows(path) if row.get("type") == "cost-state")
    return edge.number(next(states, {}).get("totalCostUSD"))
