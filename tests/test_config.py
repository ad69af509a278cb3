from pathlib import Path

import pytest

from segue import config
from segue.errors import SegueError


@pytest.fixture
def load(home, project):
    def loaded(text=None, flags=None):
        if text is not None:
            (project / ".segue.toml").write_bytes(
                text if isinstance(text, bytes) else text.encode()
            )
        return config.load(home.root, str(project), flags)

    return loaded


def test_flags_then_environment_then_project_then_user(load, home, monkeypatch):
    home.prepare()
    Path(home.path("config.toml")).write_text("warning = 1000\npatience = 1")
    assert load().warning == 1000
    assert (load("warning = 2000").warning, load().patience) == (2000, 1)
    monkeypatch.setenv("CTX_WARN_TOKENS", "3000")
    assert load().warning == 3000
    assert load(flags={"warning": 4000}).warning == 4000


@pytest.mark.parametrize(
    "text",
    [
        'criticality = "C3"\nwarning = "60%"\nwindow = 400000\n',
        '\ufeffcriticality = "c3"\r\nwarning = 60\r\nwindow = "400k"\r\n',
        'criticality = "C3"\rwarning = "60%"\rwindow = 400_000\r',
        '  Criticality = " C3 "\n\twarning = 0.6\nwindow = "400,000"',
    ],
)
def test_a_file_as_people_save_it(load, text):
    found = load(text)
    assert (found.criticality, found.warning, found.window) == ("C3", 0.6, 400_000)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("warnign = 5", "Did you mean 'warning'"),
        ("window\xa0= 5", "no-break"),
        ("criticality = “C3”\n", "curly quotes"),
        ("warning = 70%", "line 1"),
        ("window = 175.000", "number of tokens"),
        ('criticality = "C9"', "C1, C2, C3, C4"),
        ('notify = "touch x"', "may not"),
        ('until = "make"', "may not"),
        ('claude = "./evil"', "may not"),
        ('permission_mode = "bypassPermissions"', "may not"),
        ('foundation_files = ["../secret"]', "outside the project"),
        ("window = 1".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_fault_is_named(load, text, named):
    with pytest.raises(SegueError, match=named):
        load(text)
