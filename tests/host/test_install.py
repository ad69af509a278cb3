import json
import shutil
import subprocess

import pytest
from support.rig import in_turn

from segue.actions import settings_file
from segue.rehearsal.model import Reply, bash

THEIRS = {"type": "command", "command": "echo 'their line'", "padding": 1}


def problems(rig):
    done = rig.segue("doctor", "--json")
    found = {
        c["name"]: f"{c['detail']} {c['fix']}"
        for c in done.json["checks"]
        if c["state"] == "problem"
    }
    assert done.status == bool(found)
    return found


def status_line(rig, path=None):
    command = json.loads((path or rig.settings).read_text("utf-8-sig"))["statusLine"]["command"]
    done = subprocess.run(
        command, shell=True, env=rig.env, cwd=rig.project, input=b"{}", capture_output=True
    )
    return done.stdout.decode()


@pytest.mark.parametrize(
    "original",
    [
        None,
        b'{"theme":"dark"}',
        b"\xef\xbb\xbf"
        + json.dumps({"statusLine": THEIRS, "env": {"A": "é"}}, indent=4)
        .replace("\n", "\r\n")
        .encode(),
    ],
)
def test_install_install_uninstall_leaves_the_settings_as_they_were(rig, original):
    if original:
        rig.settings.write_bytes(original)
    assert '+  "enabledPlugins"' in rig.segue("install", "--dry-run").out
    assert settings_file.raw(rig.settings) == original
    assert rig.segue("install").status == 0
    once = rig.settings.read_bytes()
    assert rig.segue("install").status == 0
    assert rig.settings.read_bytes() == once
    assert status_line(rig).count("their line") == (b"their" in (original or b""))
    assert problems(rig) == {}
    assert rig.segue("list", "--json").json["runs"] == []
    assert rig.segue("uninstall").status == 0
    assert settings_file.raw(rig.settings) == original
    assert "segue" not in rig.claude("plugin", "list").out


def test_a_link_its_mode_and_a_later_edit_are_kept(rig):
    real = rig.stage.home / "dotfiles.json"
    real.write_text('{"theme": "dark"}')
    real.chmod(0o640)
    rig.settings.symlink_to(real)
    rig.segue("install")
    real.write_text(json.dumps(json.loads(real.read_text()) | {"model": "sonnet"}))
    assert "segue@segue" in real.read_text()
    rig.segue("uninstall")
    assert rig.settings.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert json.loads(real.read_text()) == {"theme": "dark", "model": "sonnet"}


def test_an_edit_made_during_ours_is_not_lost(tmp_path):
    path = tmp_path / "settings.json"
    path.write_text("{}")

    def change(now):
        if not now:
            path.write_text('{"theirs": 1}')
        return json.dumps(now | {"ours": 1}).encode()

    settings_file.edit(path, change)
    assert json.loads(path.read_text()) == {"theirs": 1, "ours": 1}


@pytest.mark.parametrize("text", ['{\n  // mine\n  "a": 1\n}', '{"a": [1,\n2,]}'])
def test_a_comment_or_trailing_comma_is_refused_by_line(rig, text):
    rig.settings.write_text(text)
    done = rig.segue("install")
    assert (done.status, rig.settings.read_text()) == (1, text)
    assert "line 2" in done.err


def test_for_read_only_settings_it_prints_what_to_add(rig):
    rig.settings.write_text("{}")
    rig.settings.chmod(0o444)
    done = rig.segue("install")
    assert (done.status, rig.settings.read_text()) == (1, "{}")
    assert set(done.json) == {"statusLine", "enabledPlugins", "extraKnownMarketplaces"}


def test_doctor_names_a_masked_line_and_a_project_install_shows_both(installed):
    rig, folder = installed, installed.project / ".claude"
    folder.mkdir()
    (folder / "settings.json").write_text(
        json.dumps({"statusLine": THEIRS, "disableAllHooks": True})
    )
    found = problems(rig)
    assert "masked" in found["status line"]
    assert "disableAllHooks" in found["settings"]
    assert rig.segue("install", "--project").status == 0
    assert "status line" not in problems(rig)
    assert status_line(rig, folder / "settings.local.json").startswith("their line\n")
    rig.segue("uninstall", "--project")
    assert [path.name for path in folder.iterdir()] == ["settings.json"]


@pytest.mark.parametrize("gone", ["python", "package", "home"])
def test_claude_code_works_on_when_segue_is_deleted(rig, gone):
    rig.settings.write_text(json.dumps({"statusLine": THEIRS}))
    rig.segue("install")
    script = rig.stage.state / "plugin" / "hook.sh"
    if gone == "home":
        shutil.rmtree(rig.stage.state)
    else:
        word = "bin/python" if gone == "python" else "import main"
        script.write_text(script.read_text().replace(word, word + "_gone"))
    rig.script(in_turn(Reply(calls=(bash("touch ran"),)), Reply("Finished.")))
    assert rig.claude("-p", "Go", "--allowedTools", "Bash").out == "Finished.\n"
    assert (rig.project / "ran").exists()
    assert "their line" in status_line(rig)
    assert "segue install" in problems(rig)["hooks"]
