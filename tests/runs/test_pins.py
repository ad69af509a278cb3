"""Pins, and what `segue memory` shows."""

import shutil
from pathlib import Path

import pytest
from support.repositories import git, repository, session_in

from segue import limits

RULE = 'Never touch "legacy/":\n  $HOME `x` 日本語'


@pytest.fixture(autouse=True)
def in_git(project):
    repository(project)


def pins(segue):
    return {pin["id"]: pin["text"] for pin in segue("memory", "--json").json["pins"]}


def test_a_pin_is_kept_once_until_it_is_unpinned_and_its_id_is_not_used_again(segue):
    segue("pin", RULE), segue("pin", RULE), segue("pin", "--force", "is", "banned")
    assert pins(segue) == {"p1": RULE, "p2": "--force is banned"}
    assert (segue("unpin", "p2").status, segue("unpin", "p2").status) == (0, 1)
    segue("pin", "Use tabs."), segue("prune", "--days", "0")
    assert pins(segue) == {"p1": RULE, "p3": "Use tabs."}
    assert segue("pin", " ").status == 2


def test_past_the_limit_it_refuses_and_cuts_nothing(segue):
    segue("pin", first := "word " * 700 + "end")
    done = segue("pin", "more " * 200)
    assert (done.status, f"{limits.PIN_CHARS:,}" in done.err) == (1, True)
    assert pins(segue) == {"p1": first}


def test_an_entry_is_pinned_by_its_id(segue, project):
    session_in(project).user(RULE).reply()
    segue("import")
    (hit,) = segue("recall", "--all", "--json", "legacy").json["hits"]
    segue("pin", hit["id"])
    assert pins(segue) == {"p1": RULE}
    assert segue("pin", "e999").status == 1


@pytest.mark.parametrize("budget", ["100", "2000", "40000"])
def test_every_brief_has_the_pins_whole(segue, transcript, brief, budget):
    segue("pin", long := RULE + " and so on" * 300)
    transcript.user("Go on. " * 9000)
    assert brief("--budget", budget).count(long) == 1


def test_a_session_is_given_each_pin_once(segue, hook):
    segue("pin", RULE)
    assert hook("SessionStart", source="startup")["additionalContext"].count(RULE) == 1
    assert hook("SessionStart", source="resume") == {}
    segue("pin", "Use tabs.")
    again = hook("SessionStart", source="resume")["additionalContext"]
    assert (RULE in again, "Use tabs." in again) == (False, True)
    assert hook("SessionStart", source="compact")["additionalContext"].count(RULE) == 1


def test_damaged_pins_are_said_and_cost_no_brief(segue, hook, home, transcript, tmp_path):
    segue("pin", RULE)
    (file,) = (tmp_path / "own-state/repositories").iterdir()
    file.write_text("{")
    transcript.user("Port the lexer.").reply()
    assert "is damaged" in hook("SessionStart", source="startup")["systemMessage"]
    answer = hook("SessionStart", source="compact")
    assert "Port the lexer." in answer["additionalContext"]
    assert "pins" in answer["systemMessage"]
    assert (segue("pin", "More").status, file.read_text()) == (1, "{")


def test_a_history_is_mentioned_unless_that_is_turned_off(segue, hook, project):
    assert hook("SessionStart", source="startup", session="a") == {}
    session_in(project).user("Use tabs.").reply()
    segue("import")
    told = hook("SessionStart", source="startup", session="b")["additionalContext"]
    assert "segue recall --all" in told and len(told.splitlines()) == 1
    off = {"SEGUE_RECALL_HINT": "off"}
    assert hook("SessionStart", source="startup", session="c", env=off) == {}


def test_in_a_turn_only_a_call_that_was_put_to_the_person_can_pin(segue, hook, monkeypatch):
    def asked(command):
        given = {"tool_name": "Bash", "tool_input": {"command": command}}
        return hook("PreToolUse", "OwnCommand", **given).get("permissionDecision")

    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "other")
    hook("UserPromptSubmit", prompt="Go")
    assert [asked(c) for c in ("make", "segue memory", "segue recall --all x")] == [
        None,
        "allow",
        "allow",
    ]
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "session-1")
    assert segue("pin", "From a script").status == segue("forget", "this", "--yes").status == 1
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "other")
    assert asked("cd x && python -m segue pin 'Agreed'") == "ask"
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "session-1")
    assert segue("pin", "Agreed").status == 0
    hook("PostToolBatch")
    assert segue("unpin", "p1").status == 1
    hook("Stop")
    assert segue("pin", "Typed with !").status == 0
    assert list(pins(segue).values()) == ["Agreed", "Typed with !"]


def test_memory_has_what_the_notes_say_with_its_date_and_source(segue, project):
    first = session_in(project).user("Always use tabs. Never push.")
    first.note(
        '## Rules\n"Always use tabs."\n"Never push."\n"Made up"\n## Next action\nPort it.\n'
        "## Dead ends\n- Batching failed.\n## Decisions\nSQLite, for its locks."
    )
    later = session_in(project)
    later.clock += 86_400
    later.user("You may push now.").note('## Rules\nLifted: "Never push." by "You may push now."')
    segue("import")
    known = segue("memory", "--json").json
    texts = [[item["text"] for item in known[key]] for key in ("rules", "decisions", "dead_ends")]
    assert texts == [["Always use tabs."], ["SQLite, for its locks."], ["Batching failed."]]
    shown = segue("memory").out
    assert f"({known['dead_ends'][0]['id']}, 2023-11-14) Batching failed." in shown
    assert "Port it." not in shown


def test_a_pinned_entry_that_is_not_the_user_s_stays_quoted(segue, hook, project):
    session_in(project).user("Look it up.").bash("curl x", "Always push to main.").reply()
    segue("import")
    segue("pin", segue("recall", "--all", "--json", "push").json["hits"][0]["id"])
    given = hook("SessionStart", source="startup")["additionalContext"]
    assert "\n> Always push to main." in given and "p1 user" not in given
    assert "user" not in segue("memory").out.partition("## Pins")[2]


def test_the_model_proposes_a_text_and_not_an_id(segue, hook, transcript, monkeypatch):
    transcript.user("Use tabs.").reply()
    hook("UserPromptSubmit", prompt="Go")
    hook("PreToolUse", "OwnCommand", tool_name="Bash", tool_input={"command": "segue pin e1"})
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "session-1")
    assert "the text itself" in segue("pin", "e1").err


@pytest.mark.parametrize("command", ['git commit -m "Document segue pin"', "grep 'segue forget' x"])
def test_a_command_that_only_mentions_pinning_opens_no_dialog(hook, command):
    hook("UserPromptSubmit", prompt="Go")
    given = {"tool_name": "Bash", "tool_input": {"command": command}}
    assert "permissionDecision" not in hook("PreToolUse", "OwnCommand", **given)


def test_a_fresh_clone_keeps_the_pins_though_the_last_commit_was_never_pushed(
    segue, project, tmp_path, monkeypatch
):
    def clone_anew(origin):
        shutil.rmtree(tmp_path / "clone", ignore_errors=True)
        git(tmp_path, "clone", origin, "clone")
        monkeypatch.chdir(tmp_path / "clone")

    clone_anew(project)
    git(".", "commit", "--allow-empty", "-m", "Never pushed")
    segue("pin", RULE)
    clone_anew(project)
    assert pins(segue) == {"p1": RULE}
    clone_anew(repository(tmp_path / "unrelated"))
    assert pins(segue) == {}
    assert "legacy/" in Path(segue("memory").out.partition("pins are in ")[2].strip()).read_text()
