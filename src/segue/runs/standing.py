"""What a request for a note says of earlier notes: the rules in force, and the open questions."""

from segue import texts
from segue.memory import digest, questions, rules
from segue.memory.quoting import quote_line
from segue.runs import looking
from segue.runs.run import logged
from segue.runs.tracking import Tracked

_LIST_CHARS = 3000
"""Two such lists and the request fit in what a host passes on from one hook."""


def for_request(tracked: Tracked) -> str:
    """For the working model, which is left with where to write."""
    if not (lists := of_earlier_notes(tracked)):
        return ""
    note = tracked.host.note_path(tracked.home, tracked.session.run)
    return f"\n\n{lists}\n{texts.NOTE_GOES_IN.format(note=note)}"


def of_earlier_notes(tracked: Tracked) -> str:
    lists: list[str] = []
    with logged(tracked.home, "reading earlier notes"), looking.run_of(tracked, 2.0) as run:
        found = digest.of_conversation(run.ledger)
        lists += _listed(texts.RULES_KEPT, [rule.words for rule in rules.gather(found).in_force])
        lists += _listed(texts.QUESTIONS_OPEN, [one.text for one in questions.still_open(found)])
    return texts.STANDING.format(lists="\n".join(lists)) if lists else ""


def _listed(heading: str, points: list[str]) -> list[str]:
    """The newest, if not all fit."""
    lines: list[str] = []
    for point in reversed(points):
        line = quote_line(point, max(_LIST_CHARS // len(points), 120))
        if sum(map(len, lines)) + len(line) > _LIST_CHARS:
            break
        lines.insert(0, line)
    return [heading, *lines] if lines else []
