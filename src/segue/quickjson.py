"""The standard library's own JSON parser and encoder, without the `json` package around them.

That package imports `re`, which is a third of a hook's time.
"""

from __future__ import annotations

import _json

from segue.values import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict, object_hook, object_pairs_hook = False, None, None
    parse_int, parse_float, parse_constant = int, float, float


_engine: Any = _json
_scan = _engine.make_scanner(_Options)
_encode = _engine.make_encoder(
    None, None, _json.encode_basestring_ascii, None, ": ", ", ", False, False, True
)


def first(text: str) -> tuple[Any, int]:
    """The value that `text` begins with, and where it ends."""
    try:
        value, end = _scan(text, 0)
    except (StopIteration, SystemError):  # Its own error is a class of the package.
        raise ValueError("this is not JSON") from None
    return value, end


def dumps(value: object) -> str:
    return "".join(_encode(value, 0))
