"""How a session's transcript ends, for the times when no hook says."""

from __future__ import annotations

from segue.claude import edge, stream, transcript, words


def of_last_turn(path: str) -> tuple[str, str]:
    """`empty`, `ended`, `interrupted`, or a kind of fault; and the host's words for a fault."""
    for row in transcript.last_rows(path):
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
