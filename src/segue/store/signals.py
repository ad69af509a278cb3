"""What hooks record for drivers, and for the chart of a run: one line of JSON each."""

from __future__ import annotations

import json
import time

from segue import files
from segue.store.home import Home

_FILE = "events.jsonl"


class Signal:
    __slots__ = ("at", "detail", "kind", "numbers", "session")

    def __init__(self, at: float, session: str, kind: str, detail: str, numbers: list[int]) -> None:
        self.at, self.session, self.kind = at, session, kind
        self.detail, self.numbers = detail, numbers


def record(home: Home, run: str, session: str, kind: str, detail: str = "", *numbers: int) -> None:
    files.make_folder(home.run(run))
    files.append(home.run(run, _FILE), json.dumps([time.time(), session, kind, detail, numbers]))


class Reader:
    """Follows a run's signals."""

    def __init__(self, home: Home, run: str) -> None:
        self._path = home.run(run, _FILE)
        self._offset = 0

    def news(self) -> list[Signal]:
        try:
            with open(self._path, "rb") as file:
                file.seek(self._offset)
                lines = file.read().split(b"\n")[:-1]
        except FileNotFoundError:
            return []
        found = []
        for line in lines:
            self._offset += len(line) + 1
            try:
                found.append(Signal(*json.loads(line)))
            except (ValueError, TypeError):
                continue  # Cut short by a full disk.
        return found
