"""Blotting bytes out in place, for a file that is being followed or cannot be parsed."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from segue.store.forgotten import LEAST_CHARS

Span = tuple[int, int]

_PAGE, _POINTER = 4096, 4


def blot(path: Path, needles: list[bytes], within: list[Span] | None = None) -> None:
    """`needles` are in lower case. The file keeps its length and its times."""
    data, before = path.read_bytes().lower(), path.stat()
    spans = [
        found.span()
        for needle in needles
        for start, end in ([(0, len(data))] if within is None else within)
        for found in re.compile(re.escape(needle)).finditer(data, start, end)
    ]
    if within is None:
        spans += [span for needle in needles for span in _split_over_pages(data, needle)]
    if spans:
        with path.open("r+b") as file:
            for start, end in spans:
                file.seek(start)
                file.write(b"*" * (end - start))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def _split_over_pages(data: bytes, needle: bytes) -> Iterator[Span]:
    """SQLite carries a long text on in another page, after a pointer."""
    for page in range(0, len(data), _PAGE):
        for size in range(min(len(needle) - 1, _PAGE), LEAST_CHARS - 1, -1):
            if data.startswith(needle[-size:], page + _POINTER):
                yield page + _POINTER, page + _POINTER + size
            if data.endswith(needle[:size], page, page + _PAGE):
                yield page + _PAGE - size, page + _PAGE
