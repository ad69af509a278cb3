"""The part of a host's own summary that is still worth reading."""

import re

_START = re.compile(r"^Summary:\n", re.MULTILINE)
_END = re.compile(
    r"^(?:If you need specific details|(?:Please c|C)ontinue the conversation)",
    re.MULTILINE,
)
_PART = re.compile(r"^(?=\d\. [^\n]{1,60}:\**$)", re.MULTILINE)
_OF_THE_MOMENT = ("files and code", "pending tasks", "current work", "next step")


def lasting(summary: str, *, is_overtaken: bool) -> str:
    """Without its draft and its orders to the reader.

    Once a later turn has ended, what it calls current, pending or next is no longer so.
    """
    body = _END.split(_START.split(summary, maxsplit=1)[-1])[0]
    parts = _PART.split(body)
    if is_overtaken:
        parts = [part for part in parts if not _is_of_the_moment(part)]
    return "".join(parts).strip() or summary


def _is_of_the_moment(part: str) -> bool:
    heading = part.partition("\n")[0].lower()
    return bool(_PART.match(part)) and any(name in heading for name in _OF_THE_MOMENT)
