"""Which of the conversation's last rows a cut keeps."""

import pytest

from segue.hosts.claude.hooks.kept import how_many
from segue.texts import CUT_OPENING


def said(role, text):
    return {"role": role, "text": text, "toolUses": []}


def call(name):
    return said("assistant", "") | {"toolUses": [{"tool_use_id": name, "input": {}}]}


def result(name, text="ok"):
    return said("user", "") | {"toolResults": [{"tool_use_id": name, "text": text}]}


def steps(*names):
    return [row for name in names for row in (call(name), result(name))]


def response(*names, thinking=""):
    calls = [{"type": "tool_use", "id": name} for name in names]
    return {"role": "assistant", "content": [{"type": "thinking", "signature": thinking}, *calls]}


@pytest.mark.parametrize(
    ("rows", "messages", "kept"),
    [
        (steps(*"abcde"), [], 6),
        ([*steps("a"), call("b"), result("b", "x" * 20_000), *steps("c")], [], 2),
        ([*steps("a"), call("b"), result("b", "x" * 20_000)], [], 0),
        (steps(*"abc"), [response("b", thinking="x" * 20_000)], 2),
        (steps(*"abcdef"), [response("a", "b"), response("c", "d"), response("e", "f")], 12),
        ([*steps("a"), call("b"), *steps("c")], [], 0),
        ([*steps("a"), said("user", f"{CUT_OPENING}."), *steps("b")], [], 2),
        ([*steps("a"), said("user", "x" * 50_000)], [], 1),
    ],
    ids=[
        "three steps at most",
        "none from before a large one",
        "not a large one",
        "thinking counts",
        "parallel calls stay together",
        "no call without its result",
        "not an earlier cut's line",
        "a prompt that has no answer yet",
    ],
)
def test_whole_steps_are_kept_while_they_fit(rows, messages, kept):
    assert how_many([said("user", "Start"), *rows], messages) == kept
