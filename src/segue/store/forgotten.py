"""What `segue forget` has removed, so that it is never stored again. Only digests are kept."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from segue import files
from segue.errors import SegueError
from segue.store.home import FORGOTTEN, Home

MARK = "[forgotten]"
LEAST_CHARS = 4
_COMMONEST = " etaoinsrhldcu"


@dataclass(frozen=True)
class Trace:
    """Enough to know a text again: its `anchor`, of two characters, says where to look."""

    anchor: str
    offset: int
    length: int
    digest: str


def lowered(text: str) -> str:
    """Each character stays in its place."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def spellings(text: str) -> list[str]:
    """As it was said, as JSON has it, and as a brief quotes it. The longest first."""
    escaped = (json.dumps(text, ensure_ascii=in_ascii)[1:-1] for in_ascii in (True, False))
    quoted = "\n".join(f"> {line}".rstrip() for line in text.splitlines())[2:]
    found = {text, text.replace("\n", "\r\n"), *escaped, quoted, " ".join(text.split())}
    return sorted((one for one in found if len(one) >= LEAST_CHARS), key=len, reverse=True)


@dataclass
class Forgotten:
    salt: str = field(default_factory=lambda: os.urandom(16).hex())
    traces: list[Trace] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    """Of entries that were forgotten whole."""

    def traces_of(self, text: str) -> list[Trace]:
        return [self._trace(lowered(spelling)) for spelling in spellings(text)]

    def _trace(self, text: str) -> Trace:
        starts = range(min(len(text) - 1, 200))
        rarest = min(starts, key=lambda at: sum(c in _COMMONEST for c in text[at : at + 2]))
        return Trace(text[rarest : rarest + 2], rarest, len(text), self._digest(text))

    def _digest(self, text: str) -> str:
        return hashlib.sha256((self.salt + text).encode("utf-8", "replace")).hexdigest()

    def add(self, texts: Iterable[str]) -> None:
        new = (trace for text in texts for trace in self.traces_of(text))
        self.traces = list(dict.fromkeys([*self.traces, *new]))

    def places(self, text: str) -> Iterator[tuple[int, int]]:
        """Where `text` holds anything that is forgotten, in whatever case."""
        plain = lowered(text) if self.traces else ""
        for trace in self.traces:
            start = plain.find(trace.anchor, trace.offset) - trace.offset
            while 0 <= start <= len(plain) - trace.length:
                if self._digest(plain[start : start + trace.length]) == trace.digest:
                    yield start, start + trace.length
                start = plain.find(trace.anchor, start + trace.offset + 1) - trace.offset

    def scrub(self, text: str) -> str:
        if not self.traces:
            return text
        pieces, reached = [], 0
        for start, end in sorted(self.places(text)):
            if start >= reached:
                pieces += [text[reached:start], MARK]
            reached = max(reached, end)
        return "".join([*pieces, text[reached:]])

    def scrub_all(self, value: Any) -> Any:
        """Every string in a JSON value, but for its keys."""
        if isinstance(value, dict):
            return {key: self.scrub_all(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self.scrub_all(inner) for inner in value]
        return self.scrub(value) if isinstance(value, str) else value


def load(home: Home) -> Forgotten:
    try:
        with open(home.path(FORGOTTEN), "rb") as file:
            stored = json.load(file)
        return Forgotten(stored["salt"], [Trace(**one) for one in stored["traces"]], stored["keys"])
    except (FileNotFoundError, NotADirectoryError):
        return Forgotten()
    except (ValueError, TypeError, KeyError):
        raise SegueError(
            f"{home.path(FORGOTTEN)} is damaged, so what you had Segue forget could come back. "
            "Delete it, and run `segue forget` again."
        ) from None


def save(home: Home, forgotten: Forgotten) -> None:
    home.upgrade()
    files.replace(home.path(FORGOTTEN), json.dumps(asdict(forgotten)).encode())
