import pytest

from segue.memory.recall import CAP


@pytest.fixture
def recall(segue, transcript):
    return lambda *query: segue("recall", "--transcript", transcript.path, *query)


def test_hits_are_ranked_capped_and_carry_their_origin(transcript, recall):
    for n in range(50):
        transcript.bash(f"grep seed {n}", "a seed\n" * 500)
    transcript.bash("pytest", "x\n" * 4000 + "the flaky test used seed 9917\n" + "x\n" * 4000)
    found = recall("flaky seed").out
    assert found.startswith("e51, from a tool:\n> Bash pytest [ok]\n")
    assert "> the flaky test used seed 9917" in found
    assert len(found) <= CAP
    assert recall("e51").out.count("> x\n") == 8000


@pytest.mark.parametrize(
    "query", ['"', "a AND (", "NEAR(*", "--force", "%_", "'; DROP TABLE", "本番", "-x:y^"]
)
def test_any_text_is_a_query(transcript, recall, query):
    transcript.user(f"これは{query}です")
    assert query in recall(query).out


def test_no_match_is_said(transcript, recall):
    transcript.user("hello").bash("segue recall absent", "absent")
    assert (recall("absent").status, recall("").status) == (0, 0)
    assert recall("absent").out.startswith("Nothing")


def test_the_ledger_outlives_the_transcript_and_a_note_can_be_edited(hook, transcript, segue, home):
    transcript.user("keep the blue theme").bash("ls", "rare-value").reply()
    hook("UserPromptSubmit", prompt="keep the blue theme")
    run = segue("list", "--json").json["runs"][0]["run"]
    with open(home.note(run), "w") as file:
        file.write("## Q1\nPaint it.")
    hook("SessionEnd", reason="other")
    transcript.path.unlink()
    assert "keep the blue theme" in segue("brief").out
    assert "rare-value" in segue("recall", "rare-value").out
    with open(home.run(run, "notes", "001.md"), "w", newline="") as file:
        file.write("\ufeff## Q1\r\nVarnish it.\r\n")
    assert "> Varnish it.\n" in segue("brief").out
