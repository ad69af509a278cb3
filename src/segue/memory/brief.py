"""The brief: a pure function of the ledger's digest, facts about the project, and a budget."""

from collections import Counter

from segue import texts
from segue.display import count
from segue.memory import conversation, noted, pinned, sections
from segue.memory.digest import Digest
from segue.memory.fitting import Section, fit
from segue.memory.layout import Surroundings

MOST_CHARS = 40_000
_CHARS_PER_TOKEN = 2.5
_FOOTER_ROOM = 520


def budget_for(ceiling: int) -> int:
    return min(MOST_CHARS, int(ceiling / 10 * _CHARS_PER_TOKEN))


def compile_brief(digest: Digest, around: Surroundings, budget: int, lead: str = "") -> str:
    """The text, with a newline after it, is within `budget`, unless the pins alone are not."""
    roomy = budget >= 3000
    guide = texts.BRIEF_GUIDE if roomy else texts.BRIEF_GUIDE_SHORT
    head = f"{texts.BRIEF_TITLE}\n\n{' '.join(filter(None, (guide, lead)))}\n\n"
    head += pinned.section(around.pins)
    if around.pins:
        budget = max(budget, len(head) + len(texts.BRIEF_END) + 1)
    footer_room = min(_FOOTER_ROOM, budget // 10) if roomy else 70
    room = budget - 1 - len(head) - footer_room - len(texts.BRIEF_END)
    parts = sections.build(digest, around)
    fit(parts, room)
    footer = _left_out(parts, digest, footer_room)
    text = head + "".join(part.text() for part in parts) + footer + texts.BRIEF_END
    return text[: max(budget - 1, 0)]


def _left_out(parts: list[Section], digest: Digest, room: int) -> str:
    missing = [piece for part in parts for piece in part.pieces if piece.noun and not piece.shown]
    items = []
    for part in noted.PARTS:
        if names := [piece.name for piece in missing if piece.noun == part]:
            newest = ", ".join(names[:-4:-1]) + (", …" if len(names) > 3 else "")
            items.append(f"the {part} of {count(len(names), 'note')} ({newest})")
    tally = Counter(piece.noun for piece in missing if piece.noun not in noted.PARTS)
    tally["older note"] = digest.older_notes
    tally["tool call"] += digest.calls - sum(entry.kind == "tool" for entry in digest.activity)
    items += [
        count(number, noun).replace("summarys", "summaries")
        for noun, number in tally.items()
        if number > 0
    ]
    if not items:
        return ""
    listed = f"## Left out\n{', '.join(items)}. `segue recall` finds them"
    inputs = [piece.name for piece in missing if piece.noun == conversation.INPUT]
    named = f"; the user's include {', '.join(inputs[:8])}" if inputs else ""
    forms = (f"{listed}{named}.\n\n", f"{listed}.\n\n", "Much is left out: use `segue recall`.\n\n")
    return next((form for form in forms if len(form) <= room), "")
