"""Searching a run's whole ledger."""

import re
from collections import Counter
from collections.abc import Iterator

from segue.display import one_line, visible, whole
from segue.memory import commands, echoes, matching
from segue.memory.ledger import Entry, Ledger
from segue.memory.matching import fold
from segue.memory.quoting import quote, verbatim

CAP = 6000
_HITS = 8
_PASSAGE = 560
_SEARCHED = (
    "kind IN ('user', 'reply', 'tool', 'note', 'plan', 'todos', 'task', 'commit', 'agent', "
    "'summary', 'check', 'brief', 'place', 'skill', 'shell', 'message', 'goal', 'schedule', "
    "'attached', 'context', 'input') AND NOT rewound"
)
_ORIGINS = {
    "user": "the user",
    "reply": "the model",
    "note": "a note",
    "plan": "an approved plan",
    "agent": "a subagent",
    "summary": "a compaction's summary",
    "tool": "a tool",
    "input": "the model's call of a tool",
    "shell": "a shell command that the user ran",
    "message": "a sender other than the user",
    "attached": "an attachment",
    "context": "text that the host added",
    "schedule": "a scheduled prompt",
    "place": "the repository",
}


def recall(ledger: Ledger, query: str) -> str:
    """An entry whole if `query` is its id, else the best passages; nothing if there are none."""
    query = " ".join(whole(query).replace("\0", " ").split())[:2000]
    if found := re.fullmatch(r"[\[(]?e(\d{1,12})[\])]?", query):
        if entry := ledger.first(f"id = ? AND {_SEARCHED}", int(found[1])):
            return _shown(ledger, entry, entry.text, whole_subject=True)
    terms = matching.words(query)[:40]
    hits: list[str] = []
    for number in _ranked(ledger, fold(query), terms) if query else ():
        entry = next(ledger.where("id = ?", number))
        hit = _shown(ledger, entry, _passage(_own_text(entry), fold(query), terms))
        if sum(map(len, hits)) + len(hit) + 2 * len(hits) < CAP:
            hits.append(hit)
    return "\n\n".join(hits)


def _own_text(entry: Entry) -> str:
    """Without what an earlier recall printed."""
    if entry.kind not in ("tool", "shell"):
        return entry.text
    is_echo = echoes.calls_segue(entry.subject) or echoes.has_output(entry.text)
    return echoes.without_output(entry.text) if is_echo else entry.text


def _body(entry: Entry) -> str:
    """What is searched of an entry, folded."""
    if entry.kind == "user" and entry.text.startswith("/segue:recall"):
        return ""
    if entry.kind not in ("tool", "shell", "input") or not echoes.calls_segue(entry.subject):
        name = entry.ref if entry.kind == "skill" and entry.text else ""
        return fold(f"{name} {entry.subject} {_own_text(entry)}")
    # The command did other work too. A line with none but the command's words is an echo.
    asked, lines = set(matching.words(entry.subject)), _own_text(entry).splitlines()
    return fold("\n".join(line for line in lines if not asked.issuperset(matching.words(line))))


def _ranked(ledger: Ledger, query: str, terms: list[str]) -> list[int]:
    """The exact text first, which finds symbols; then all words; then any."""
    unspaced = [term for term in terms if matching.is_unspaced(term)]
    spaced = [term for term in terms if term not in unspaced]
    literal: set[int] = set()
    held: Counter[int] = Counter()
    db = ledger.db
    db.execute("DROP TABLE IF EXISTS temp.search")
    db.execute("CREATE VIRTUAL TABLE temp.search USING fts5(body, content='', tokenize=porter)")

    def bodies() -> Iterator[tuple[int, str]]:
        for entry in ledger.where(_SEARCHED):
            body = _body(entry)
            if query in body:
                literal.add(entry.id)
            # The index knows no word that spaces do not set apart.
            held.update(entry.id for term in unspaced if term in body)
            if spaced:
                yield entry.id, matching.spaced(body)

    # One transaction, or the index is written out after each entry. It locks nothing of the run's.
    db.execute("SAVEPOINT indexing")
    try:
        db.executemany("INSERT INTO search (rowid, body) VALUES (?, ?)", bodies())
    finally:
        db.execute("RELEASE indexing")
    by_held = sorted(held, key=lambda number: (-held[number], -number))
    with_spaced = _matches(ledger, spaced, " AND ") if spaced else by_held
    with_all = [number for number in with_spaced if held[number] == len(unspaced)]
    ranked = with_all + by_held + _matches(ledger, spaced, " OR ")
    best = [n for n in ranked if n in literal] + sorted(literal, reverse=True) + ranked
    return list(dict.fromkeys(best))[:_HITS]


def _matches(ledger: Ledger, terms: list[str], joint: str) -> list[int]:
    if not terms:
        return []
    match = joint.join(f'"{term}"' for term in terms)
    rows = ledger.db.execute("SELECT rowid FROM search(?) ORDER BY rank", (match,))
    return [row[0] for row in rows]


def _best_place(text: str, query: str, terms: list[str]) -> int:
    """Where the folded `text` holds the query, or the rarest of its words."""
    if query in text:
        return text.index(query)
    stems = [t if matching.is_unspaced(t) else t[: max(len(t) - 3, 4)] for t in terms]
    places = [[m.start() for m in re.finditer(re.escape(stem), text)] for stem in stems]
    weights = {s: 1 / len(p) for s, p in zip(stems, places, strict=True) if p}

    def score(at: int) -> float:
        near = text[max(at - 120, 0) : at + 200]
        return sum(1 + weight for stem, weight in weights.items() if stem in near)

    return max((at for p in places for at in p[:300]), key=score, default=0)


def _passage(text: str, query: str, terms: list[str]) -> str:
    if len(text) <= _PASSAGE:
        return text
    at = matching.unfolded_index(text, _best_place(fold(text), query, terms))
    start = max(at - _PASSAGE // 3, 0)
    start = text.find("\n", start, at) + 1 or start if start else 0
    end = start + _PASSAGE
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")


def _shown(ledger: Ledger, entry: Entry, text: str, *, whole_subject: bool = False) -> str:
    row = ledger.db.execute("SELECT rowid FROM sessions WHERE id = ?", (entry.session,)).fetchone()
    origin = f"{entry.name}, {f'session {row[0]}, ' if row else ''}from "
    is_recap = (entry.kind, entry.state) == ("summary", "away")
    origin += "the host's recap" if is_recap else _ORIGINS.get(entry.kind, f"a {entry.kind}")
    subject = visible(entry.subject) if whole_subject else one_line(entry.subject, 200)
    if entry.kind == "user":
        return (f"{quote(subject)}\n" if subject else "") + verbatim(origin, text)
    if entry.kind == "skill":
        subject = f"/{entry.ref} {subject}"
    if entry.kind == "tool":
        subject = f"{entry.ref} {subject} [{commands.ending(entry)}]"
    return "\n".join([f"{origin}:", *(quote(part) for part in (subject, text) if part)])
