"""What the host gives a hook, and what a hook can answer."""

from __future__ import annotations

import json
import os

from segue import limits
from segue.claude import edge, tail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FILE_TOOLS = ("Read", "Write", "Edit", "MultiEdit", "NotebookEdit")
_PATIENCE = 2.0


def read_object(descriptor: int = 0) -> tuple[dict[str, Any], bytes]:
    """One JSON object, and its bytes. It does not wait for the end of the input."""
    import select

    data = bytearray()
    while len(data) <= limits.LINE_BYTES and select.select([descriptor], [], [], _PATIENCE)[0]:
        chunk = os.read(descriptor, 1 << 20)
        data += chunk
        # Parsing at each chunk that ends in a brace would take quadratic time on a long input.
        more = len(data) > 1 << 16 and chunk and select.select([descriptor], [], [], 0.002)[0]
        if not more and (found := b"}" in chunk and edge.objects(bytes(data).lstrip())):
            return found[0], bytes(data)
        if not chunk:
            return (edge.objects(bytes(data).lstrip()) or [{}])[0], bytes(data)
    if len(data) > limits.LINE_BYTES:
        raise ValueError(f"the input is over the limit of {limits.LINE_BYTES // limits.MB} MB")
    return {}, bytes(data)


class ToolCall:
    __slots__ = ("id", "input", "name", "response")

    def __init__(self, raw: dict[str, Any]) -> None:
        self.id = edge.text(raw.get("tool_use_id"))
        self.name = edge.text(raw.get("tool_name"))
        self.input = edge.table(raw.get("tool_input"))
        self.response: object = raw.get("tool_response")

    @property
    def path(self) -> str:
        return edge.text(self.input.get("file_path"))

    @property
    def is_edit(self) -> bool:
        return self.name in FILE_TOOLS and self.name != "Read"

    @property
    def command(self) -> str:
        return edge.text(self.input.get("command")) if self.name == "Bash" else ""

    @property
    def was_denied(self) -> bool:
        """By a rule or the permission mode, with no dialog."""
        said = edge.content_text(self.response)
        return said.startswith(f"Permission to use {self.name} ") and "has been denied" in said

    @property
    def size(self) -> int:
        return tail.size(self.response)


class HookInput:
    def __init__(self, raw: dict[str, Any]) -> None:
        def text(key: str) -> str:
            return edge.text(raw.get(key))

        self.event = text("hook_event_name")
        self.session = text("session_id")
        self.transcript = text("transcript_path")
        self.project = os.getenv("CLAUDE_PROJECT_DIR") or text("cwd") or os.getcwd()
        self.folder = text("cwd") or self.project
        self.in_subagent = bool(raw.get("agent_id"))
        self.model_window = edge.count(
            edge.table(raw.get("context_window")).get("context_window_size")
        )
        self.cause = text("source") or text("trigger") or text("reason") or text("error")
        self.prompt = text("prompt")
        self.message = text("last_assistant_message")
        self.can_write = text("permission_mode") != "plan"
        self.call = ToolCall(raw)
        self.calls = [ToolCall(call) for call in edge.tables(raw.get("tool_calls"))]
        tasks = edge.tables(raw.get("background_tasks"))
        self.agents = sum(task.get("type") == "subagent" for task in tasks)

    @property
    def is_wake_up(self) -> bool:
        """Whether the prompt is the host's report of background work."""
        return self.prompt.lstrip().startswith("<task-notification")


class Answer:
    """`context` goes to the model and `notice` to the person. `stop` ends the turn."""

    __slots__ = ("allow", "context", "deny", "notice", "plain", "stop")

    def __init__(
        self,
        *,
        context: str = "",
        notice: str = "",
        stop: str = "",
        deny: str = "",
        allow: bool = False,
        plain: str = "",
    ) -> None:
        self.context, self.notice, self.stop = context, notice, stop
        self.deny, self.allow, self.plain = deny, allow, plain

    def encode(self, event: str) -> bytes:
        specific: dict[str, str] = {}
        answer: dict[str, object] = {}
        if self.context:
            specific["additionalContext"] = self.context
        if self.deny:
            specific.update(permissionDecision="deny", permissionDecisionReason=self.deny)
        elif self.allow:
            specific["permissionDecision"] = "allow"
        if specific:
            answer["hookSpecificOutput"] = {"hookEventName": event, **specific}
        if self.notice:
            answer["systemMessage"] = self.notice
        if self.stop:
            answer.update({"continue": False, "stopReason": self.stop})
        return (json.dumps(answer) if answer else self.plain).encode("utf-8", "replace")


class ModuleInput(HookInput):
    """What the in-process module sends."""

    def __init__(self, raw: dict[str, Any]) -> None:
        super().__init__(raw)
        self.wish = edge.text(raw.get("wish"))
        self.tokens = edge.count(raw.get("tokens"))
        self.breakdown = edge.table(raw.get("breakdown"))
