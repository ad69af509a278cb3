from pathlib import Path

import pytest


def assert_one_line(done, status, *named):
    assert (done.status, done.out) == (status, "")
    assert done.err.count("\n") == 1
    assert all(words in done.err for words in named), done.err


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["run", " \n"], "task is empty"),
        (["run", "--file", "absent.md"], "no task file"),
        (["run", "x", "--warn-tokens", "9000", "--critical-tokens", "8000"], "must be below"),
        (["run", "x", "--max-sessions", "0"], "--max-sessions"),
        (["run", "x", "--max-cost", "lots"], "dollars"),
        (["run", "x", "--window", "200"], "200k"),
        (["run", "fix", "the", "bug"], "Quote the task"),
        (["run", "--bogus"], "--bogus"),
        (["instal"], "Did you mean `segue install`? See"),
        (["install", "--atuo"], "--auto? See"),
        (["brief", "port"], "argument: port. To name a run, use --run."),
        (["pin", "--list"], "Unknown option: --list"),
        (["pin", "--jsno", "Keep it short"], "Unknown option: --jsno"),
        (["forget", "legacy/", "--yess"], "Unknown option: --yess"),
        (["demo", "--html", "absent/page.html"], "No page can be written"),
        (["run", "x", "--bogus"], "--bogus"),
        (["run", "x", "--", "--resume"], "segue resume"),
        (["status", "--transcript", "absent.jsonl"], "no transcript file"),
        (["brief", "--budget", "-5"], "--budget"),
        (["nonsense"], "segue --help"),
    ],
)
def test_a_wrong_command_line_stores_nothing(segue, home, arguments, named):
    assert_one_line(segue(*arguments), 2, named)
    assert not Path(home.root).exists()


@pytest.mark.parametrize("command", [["status"], ["brief"], ["recall", "x"]])
@pytest.mark.parametrize("data", [b"# Notes\n", b'{"name": "package"}', bytes(range(256))])
def test_a_file_that_is_not_a_transcript(segue, project, command, data):
    (project / "file").write_bytes(data)
    assert_one_line(segue(*command, "--transcript", "file"), 2, "not a Claude Code transcript")


def test_a_bad_config_key(segue, project):
    (project / ".segue.toml").write_text("max_session = 3")
    assert_one_line(segue("run", "x"), 2, ".segue.toml", "max_sessions")


def test_no_claude(segue, monkeypatch, project):
    monkeypatch.setenv("PATH", str(project))
    assert_one_line(segue("run", "x"), 1, "not found", "Install")


def test_a_claude_that_is_too_old(segue, monkeypatch, project):
    old = project / "claude"
    old.write_text("#!/bin/sh\necho '2.1.42 (Claude Code)'")
    old.chmod(0o755)
    monkeypatch.setenv("PATH", str(project))
    assert_one_line(segue("run", "x"), 1, "2.1.42 is too old", "claude update")


def test_no_session(segue):
    assert_one_line(segue("status"), 1, "no session in this folder", "--transcript")
