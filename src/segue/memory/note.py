"""A note: what only the model knows, in its own words."""

from __future__ import annotations

import re
from typing import Literal

from segue.values import Value

Status = Literal["continue", "waiting", "done"]
_STATUSES: dict[str, Status] = {"continue": "continue", "waiting": "waiting", "done": "done"}
STATE, NEXT, DEAD_ENDS, DECISIONS, DOUBTS = range(5)

_HEADING = re.compile(r" {0,3}(?:#{1,6}[ \t]*\**|\*\*)Q([0-4])\b[\s*:.)–—-]*(.*)", re.IGNORECASE)
_STATUS = re.compile(r"[\s#*_`-]*status[\s*_`]*:[\s*_`]*(continue|waiting|done)\b(.*)", re.I)
_FENCE = re.compile(r" {0,3}(?:`{3,}|~{3,})[\w -]*")
_BYLINE = re.compile(r"<!-- written by (.{1,80}?) from the record -->\n")
_TITLE = re.compile(
    r"\W*(?:the |exact |current |project )*"
    r"(?:state|next (?:action|step)|dead.ends|decisions|doubts)"
    r"(?:,? (?:of the project|(?:and|with)(?: their)? reasons))?\W*",
    re.IGNORECASE,
)
_NOTHING = re.compile(r"\W*(?:none|n/a|nothing)?(?: new| yet| so far)?\W*", re.IGNORECASE)
_PATH = re.compile(r"(?<![\w/:.@~$*{}<>-])(?:\.{0,2}/)?(?:[\w.@-]+/)*[\w.-]+\.[A-Za-z]\w{0,7}\b")
_FILE_ENDINGS = re.compile(r".*\.(?:py|md|txt|[jt]sx?|go|rs|rb|sh|java|json|ya?ml|toml|sql|csv)")


class Note(Value):
    answers: tuple[str, ...]
    """Q0 to Q4."""
    rest: str
    """Whatever is under none of the headings."""
    status: Status
    author: str
    """The small model that wrote it, if the working model did not."""


def byline(model: str) -> str:
    return f"<!-- written by {model} from the record -->\n"


def parse(text: str) -> Note:
    signed = _BYLINE.match(text)
    sections: list[list[str]] = [[] for _ in range(6)]
    current, status, fenced = 5, _STATUSES["continue"], False
    for line in _unfenced(text[signed.end() if signed else 0 :].splitlines()):
        fenced ^= line.lstrip().startswith("```")
        if heading := not fenced and _HEADING.fullmatch(line):
            current = int(heading[1])
            if not _TITLE.fullmatch(heading[2]):
                sections[current].append(heading[2].strip("* "))
        elif (found := not fenced and _STATUS.fullmatch(line)) and _is_verdict(found):
            status = _STATUSES[found[1].lower()]
            sections[current].append(found[2].strip("*_`.,:;–—- \t"))
        else:
            sections[current].append(line)
    texts = ["\n".join(lines).strip() for lines in sections]
    *answers, rest = ["" if len(t) < 40 and _NOTHING.fullmatch(t) else t for t in texts]
    return Note(tuple(answers), rest, status, signed[1] if signed else "")


def _unfenced(lines: list[str]) -> list[str]:
    """Some models wrap the whole note in a code fence, with a remark before or after it."""
    fences = [i for i, line in enumerate(lines) if _FENCE.fullmatch(line)]
    headings = [i for i, line in enumerate(lines) if _HEADING.fullmatch(line)]
    if not fences or not (headings or (fences[0] == 0 and len(lines) > 3)):
        return lines
    first, last = fences[0], fences[-1] if len(fences) % 2 == 0 else len(lines)
    is_whole = first < headings[0] and headings[-1] < last if headings else last >= len(lines) - 1
    if not is_whole or (headings and len(fences) > 1 and fences[1] < headings[0]):
        return lines
    return [line for i, line in enumerate(lines) if i not in (first, last)]


def stated_status(text: str) -> Status | Literal[""]:
    """The status that a reply ends with, if it does: not every model answers with a file."""
    found = _STATUS.fullmatch(text.rstrip("`~ \r\n").rpartition("\n")[2])
    return _STATUSES[found[1].lower()] if found and _is_verdict(found) else ""


def _is_verdict(found: re.Match[str]) -> bool:
    """`Status: done with step 3` says nothing of the whole task."""
    return found[1].lower() != "done" or not found[2].lstrip("*_` \t")[:1].isalnum()


def paths(note: Note) -> list[str]:
    """What looks like a file's path, in the parts of a note that describe the present."""
    words = "\n".join((note.answers[STATE], note.answers[NEXT], note.rest)).split()
    found = (
        p for word in words if len(word) < 300 and "://" not in word for p in _PATH.findall(word)
    )
    return list(dict.fromkeys(p for p in found if "/" in p or _FILE_ENDINGS.fullmatch(p)))[:200]
