import pytest


def test_the_question(segue, transcript):
    transcript.reply(fill=143_600)
    asked = (
        "gate",
        "Phase 3 complete. Compact?",
        "--header",
        "A header that is long",
        "--run",
        "r" * 300,
    )
    entry = segue(*asked, "--transcript", transcript.path).json
    assert (
        entry["question"]
        == f"[Context: 72% used -- 56k remaining]\n\nPhase 3 complete. Compact?\n\nRun: {'r' * 119}…"
    )
    assert entry["header"] == "A header tha"
    assert [option["label"] for option in entry["options"]] == ["Skip (Recommended)", "Compact"]
    assert segue(*asked).json["question"].startswith("Phase 3 complete.")


@pytest.fixture
def clipboard(project, monkeypatch):
    for name, script in (("pbcopy", "echo noise >&2; exit 1"), ("xclip", "/bin/cat > copied")):
        (project / name).write_text(f"#!/bin/sh\n{script}")
        (project / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(project))
    return project / "copied"


def test_only_copy_touches_the_clipboard_and_the_line_can_be_pasted(segue, clipboard):
    segue("gate", "Compact?")
    assert not clipboard.exists()
    done = segue("gate", "--copy", "--keep", 'the "plan"\n$(x) ' + "😀" * 900, "--drop", "- logs")
    assert done.out == clipboard.read_text() + "\n"
    assert done.out.startswith("/compact focus=\"Keep: the 'plan' $(x) 😀")
    assert done.out.endswith('Drop: - logs"\n')
    assert len(clipboard.read_text().encode("utf-16-le")) // 2 < 800
    assert done.err == ""
