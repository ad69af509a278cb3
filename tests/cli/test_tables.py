import pytest

from segue.cli.tables import print_table


@pytest.mark.parametrize("columns", [30, 50, 80, 200])
def test_a_table_fits_the_terminal_and_splits_no_cell_but_the_last(capsys, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    cells = ("20261224-101500-abcdef", "done, needs you", "12-24", "/srv/projects/shop-frontend")
    print_table(("Run", "State", "Active", "Folder", "Title"), [(*cells, "Port the tests " * 4)])
    shown = capsys.readouterr().out
    assert max(map(len, shown.splitlines())) <= columns
    assert all(cell in shown for cell in cells) and shown.count("tests") == 4
