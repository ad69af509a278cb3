"""A hook's dealings with the run's database, which must never cost the hook its answer."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from segue.errors import SegueError
from segue.store import runs
from segue.store.cards import Card
from segue.store.home import Home


@contextmanager
def logged(home: Home, doing: str) -> Iterator[None]:
    """A store that fails now is caught up with later, and the hook's answer still stands."""
    try:
        yield
    except (OSError, sqlite3.Error, SegueError) as error:
        home.log_error(doing, error)


def register(home: Home, card: Card) -> None:
    with logged(home, "opening the run"), runs.open_for(home, card, wait=0.2):
        pass
