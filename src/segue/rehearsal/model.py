"""What a script is given, and what it can answer."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from segue.texts import BRIEF_TITLE


def _texts(content: Any) -> Iterator[str]:
    if isinstance(content, str):
        yield content
        return
    for block in content or ():
        if block.get("type") == "text":
            yield block["text"]
        elif block.get("type") == "tool_result":
            yield from _texts(block.get("content"))


def _calls(messages: list[dict[str, Any]]) -> list[Call]:
    return [
        Call(block["name"], block["input"])
        for message in messages
        if message["role"] == "assistant" and isinstance(message["content"], list)
        for block in message["content"]
        if block["type"] == "tool_use"
    ]


@dataclass(frozen=True)
class Request:
    """One call to the Messages API, as the model sees it."""

    body: dict[str, Any]
    headers: dict[str, str]
    at: float = field(default_factory=time.time)

    @property
    def session(self) -> str:
        return self.headers.get("x-claude-code-session-id", "")

    @property
    def model(self) -> str:
        return str(self.body["model"])

    @property
    def system(self) -> str:
        return "\n".join(_texts(self.body.get("system")))

    @cached_property
    def text(self) -> str:
        """Every text and tool result of the conversation."""
        return "\n".join(t for m in self.body["messages"] for t in _texts(m["content"]))

    @cached_property
    def news(self) -> str:
        """What has arrived since the model last spoke."""
        messages = self.body["messages"]
        last = max((i for i, m in enumerate(messages) if m["role"] == "assistant"), default=-1)
        return "\n".join(t for m in messages[last + 1 :] for t in _texts(m["content"]))

    @property
    def calls(self) -> list[Call]:
        """The model's own tool calls in this context."""
        return _calls(self.body["messages"])

    @property
    def calls_since_brief(self) -> list[Call]:
        """Without those that a cut in place has kept, which come before its brief."""
        messages = self.body["messages"]
        has_brief = [BRIEF_TITLE in "".join(_texts(m["content"])) for m in messages]
        return _calls(messages[has_brief.index(True) :] if any(has_brief) else messages)

    @cached_property
    def brief(self) -> str:
        """The text that holds Segue's brief, if there is one."""
        texts = (text for message in self.body["messages"] for text in _texts(message["content"]))
        return next((text for text in texts if BRIEF_TITLE in text), "")

    @property
    def turns(self) -> int:
        """How many times the model has spoken in this context."""
        return sum(m["role"] == "assistant" for m in self.body["messages"])

    @property
    def is_summary(self) -> bool:
        """Whether this is the host asking for a compaction's summary."""
        return "create a detailed summary of the conversation" in self.news

    @property
    def is_fork(self) -> bool:
        """Whether this is Segue asking for a note, beside the working conversation."""
        return "Reply with the note" in self.text and bool(self.body.get("tools"))

    @property
    def is_work(self) -> bool:
        """Whether this is a working conversation, rather than a title, a note or a summary."""
        aside = self.is_summary or self.is_fork or "[SUGGESTION MODE" in self.news
        return bool(self.body.get("tools")) and not aside


@dataclass(frozen=True)
class Call:
    """A tool call."""

    name: str
    input: dict[str, Any]


@dataclass(frozen=True)
class Reply:
    """A response that reports `fill` input tokens. It is held back for `delay`, or for `until`."""

    text: str = ""
    calls: tuple[Call, ...] = ()
    fill: int = 20_000
    delay: float = 0.0
    until: threading.Event | None = None
    thinking: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    drip: float = 0.0
    """The seconds between two lines of its text, as it streams."""


@dataclass(frozen=True)
class Failure:
    """An HTTP error."""

    status: int
    kind: str = "api_error"
    message: str = "Scripted failure"
    headers: dict[str, str] = field(default_factory=dict)


Script = Callable[[Request], Reply | Failure]


def bash(command: str, **more: Any) -> Call:
    return Call("Bash", {"command": command, **more})


def write(path: object, content: str) -> Call:
    return Call("Write", {"file_path": str(path), "content": content})


def usage_limit(resets_at: float) -> Failure:
    """A subscription's five-hour limit. The host honours it only under a subscription login."""
    prefix = "anthropic-ratelimit-unified-"
    headers = {
        prefix + "status": "rejected",
        prefix + "reset": str(int(resets_at)),
        prefix + "representative-claim": "five_hour",
    }
    return Failure(429, "rate_limit_error", "Usage limit reached", headers)
