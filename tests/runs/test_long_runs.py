"""What a run of many contexts no longer looks at, it does not miss."""

import os

import pytest
from support.rows import Transcript

from segue.hosts.every import HOSTS
from segue.runs import recording
from segue.runs.run import Run


@pytest.fixture
def transcripts(tmp_path):
    return [Transcript(tmp_path / f"s{n}.jsonl").user(f"Part {n}.").reply() for n in range(25)]


@pytest.fixture
def run(home, project, transcripts):
    with Run(home, HOSTS, "long", str(project)) as run:
        for one in transcripts:
            run.add_session(one.path.stem, str(one.path))
        yield run


def test_an_old_session_that_goes_on_is_read(run, transcripts):
    recording.catch_up(run)
    transcripts[0].user("One more thing.").reply()
    recording.catch_up(run)
    assert run.ledger.newest("user").text == "One more thing."
    assert run.settled == {"s1", "s2", "s3", "s4"}


def test_an_old_session_is_a_gap_only_if_it_went_unread(run, transcripts):
    os.unlink(transcripts[1].path)
    recording.catch_up(run), recording.catch_up(run)
    os.unlink(transcripts[2].path)
    assert recording.gaps(run) == ["all of session 2, whose transcript is gone"]
