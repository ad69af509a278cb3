"""Searching a run's whole ledger."""

import re

from segue.display import one_line, visible, whole
from segue.memory.ledger import Entry, Ledger
from segue.memory.quoting import quote, verbatim

CAP = 6000
_HITS = 8
_PASSAGE = 560
_SEARCHED = (
    "kind IN ('user', 'reply', 'tool', 'note', 'plan', 'todos', 'task', 'commit', 'agent', "
    "'summary', 'check', 'brief') AND NOT rewound"
)
_ORIGINS = {
    "user": "the user",
    "reply": "the model",
    "note": "a note",
    "plan": "an approved plan",
    "agent": "a subagent",
    "summary": "a compaction's summary",
    "tool": "a tool",
}


def recall(ledger: Ledger, query: str) -> str:
    """An entry whole if `query` is its id, else the best passages; nothing if there are none."""
    query = " ".join(whole(query).replace("\0", " ").split())[:2000]
    if found := re.fullmatch(r"[\[(]?e(\d{1,12})[\])]?", query):
        if entry := ledger.first(f"id = ? AND {_SEARCHED}", int(found[1])):
            return _shown(ledger, entry, entry.text, whole_subject=True)
    terms = list(dict.fromkeys(re.findall(r"[^\W_]+", query.lower())))[:40]
    hits: list[str] = []
    for number in _ranked(ledger, query, terms) if query else ():
        entry = next(ledger.where("id = ?", number))
        hit = _shown(ledger, entry, _passage(entry.text, query, terms))
        if sum(map(len, hits)) + len(hit) + 2 * len(hits) < CAP:
            hits.append(hit)
    return "\n\n".join(hits)


def _ranked(ledger: Ledger, query: str, terms: list[str]) -> list[int]:
    """The exact text first, which finds symbols and unspaced scripts; then all words; then any."""
    db = ledger.db
    holds = "instr(lower(subject || ' ' || text), lower(?))"
    exact = f"SELECT id FROM entries WHERE {_SEARCHED} AND {holds}"
    literal = {row[0] for row in db.execute(exact, (query,))}
    db.execute("DROP TABLE IF EXISTS temp.search")
    db.execute("CREATE VIRTUAL TABLE temp.search USING fts5(body, content='', tokenize=porter)")
    db.execute(
        f"INSERT INTO search (rowid, body) SELECT id, subject || ' ' || text FROM entries "
        f"WHERE {_SEARCHED}"
    )
    ranked: list[int] = []
    for joint in (" AND ", " OR ") if terms else ():
        match = joint.join(f'"{term}"' for term in terms)
        rows = db.execute("SELECT rowid FROM search(?) ORDER BY rank LIMIT 200", (match,))
        ranked += [row[0] for row in rows]
    best = [n for n in ranked if n in literal] + sorted(literal, reverse=True) + ranked
    return list(dict.fromkeys(best))[:_HITS]


def _passage(text: str, query: str, terms: list[str]) -> str:
    """The stretch of `text` that holds the query, or the rarest of its words."""
    if len(text) <= _PASSAGE:
        return text
    if found := re.search(re.escape(query), text, re.IGNORECASE):
        at = found.start()
    else:
        stems = [term[: max(len(term) - 3, 4)] for term in terms]
        places = [[m.start() for m in re.finditer(re.escape(s), text, re.I)] for s in stems]
        weights = {s: 1 / len(p) for s, p in zip(stems, places, strict=True) if p}

        def score(at: int) -> float:
            near = text[max(at - 120, 0) : at + 200].lower()
            return sum(1 + weight for stem, weight in weights.items() if stem in near)

        at = max((at for p in places for at in p[:300]), key=score, default=0)
    start = max(at - _PASSAGE // 3, 0)
    start = text.find("\n", start, at) + 1 or start if start else 0
    end = start + _PASSAGE
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")


def _shown(ledger: Ledger, entry: Entry, text: str, *, whole_subject: bool = False) -> str:
    row = ledger.db.execute("SELECT rowid FROM sessions WHERE id = ?", (entry.session,)).fetchone()
    origin = f"{entry.name}, {f'session {row[0]}, ' if row else ''}from "
    origin += _ORIGINS.get(entry.kind, f"a {entry.kind}")
    subject = visible(entry.subject) if whole_subject else one_line(entry.subject, 200)
    if entry.kind == "user":
        return (f"{quote(subject)}\n" if subject else "") + verbatim(origin, text)
    if entry.kind == "tool":
        subject = f"{entry.ref} {subject} [{entry.state or 'no result seen'}]"
    return "\n".join([f"{origin}:", *(quote(part) for part in (subject, text) if part)])
