import pytest

from segue.memory.note import parse


@pytest.mark.parametrize(
    "text",
    [
        "## Q1\nRun it.\n## Q2\nNo cache.\nStatus: waiting",
        "Status: Waiting\r\n### Q1: Next action\r\nRun it.\r\n## q2 - Dead ends\r\nNo cache.",
        "**Q1:** Run it.\n**Q2** No cache.\n## Q3\nNone.\n\n**Status:** `waiting`.",
    ],
)
def test_headings_as_models_write_them(text):
    note = parse(text)
    assert (note.answers, note.status) == (("", "Run it.", "No cache.", "", ""), "waiting")


@pytest.mark.parametrize(
    "text", ["Status: done with step 3", "```\nStatus: done\n```", "just words"]
)
def test_what_is_no_verdict_continues_and_is_carried_whole(text):
    assert (parse(text).status, parse(text).rest) == ("continue", text)


@pytest.mark.parametrize(
    "text",
    [
        "```markdown\n## Q1\nRun it.\nStatus: done\n```",
        "Here it is:\n~~~\n## Q1\nRun it.\n~~~\nStatus: done",
        "````md\n## Q0\n```\nls\n```\n## Q1\nRun it.\nStatus: done\n````",
        "```\n## Q1\nRun it.\nStatus: done",
    ],
)
def test_a_note_wrapped_whole_in_a_fence_is_read(text):
    assert (parse(text).answers[1], parse(text).status) == ("Run it.", "done")
