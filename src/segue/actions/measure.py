"""A session's reading, from its card and the end of its transcript. This is on the hot path."""

from __future__ import annotations

import os

from segue.claude import places, tail
from segue.gauge import tiers, window
from segue.gauge.reading import Reading
from segue.store.cards import Card
from segue.store.home import Home

_NOT_SETTINGS = ("SEGUE_HOME", "SEGUE_NOTE_PATH", "SEGUE_RUN_FOLDER")


def stamp(paths: list[str]) -> list[str]:
    """What the settings on a card were worked out from: the files, then Segue's variables."""
    marks = []
    for path in paths:
        try:
            found = os.stat(path)
            marks.append(f"{found.st_mtime_ns}/{found.st_size}")
        except OSError:
            marks.append("")
    names = (n for n in os.environ if n.startswith(("SEGUE_", "CTX_")) and n not in _NOT_SETTINGS)
    # Only a checksum is kept, since a command in a variable can hold a secret.
    values = "".join(f"{name}={os.environ[name]};" for name in sorted(names))
    checksum = int.from_bytes(os.fsencode(values)) % (2**61 - 1)
    return [" ".join(marks), str(checksum or "")]


def refresh(home: Home, card: Card) -> str:
    """Bring the card's settings up to date. Returns any news of a fault in the config."""
    watched = card.settings.get("files", [])
    # A session can be resumed in another profile, whose settings then count.
    if places.settings_files(card.project)[0] in watched and card.stamp == stamp(watched):
        return ""
    from segue.actions import resolve

    return resolve.leniently(home, card)


def look(card: Card) -> tail.Tail:
    card.transcript = places.find_transcript(card.session, card.transcript) or card.transcript
    found = tail.read(card.transcript)
    if found.fills:
        card.transcript_bytes = os.path.getsize(card.transcript)
    # For a moment after a compaction, the newest response on disk is still the one before it.
    if found.fills and found.stamp < card.compacted_at:
        if found.fills[0] >= 0.8 * card.compacted_from:
            return tail.Tail()
    card.compacted_at = ""
    return found


def reading(card: Card, found: tail.Tail) -> Reading:
    settings = card.settings
    card.peak = max([card.peak, *found.fills])
    if card.fresh and found.fills:
        card.start, card.fresh = found.fills[-1], False
    size = window.find(
        window.Compaction(**settings["compaction"]),
        user=settings["window"] or 0,
        host=card.host_window,
        host_ceiling=card.host_ceiling,
        model=card.model_window,
        peak=card.peak,
    )
    default = card.flags.get("default_warning") if card.driver else None
    try:
        bounds = tiers.resolve(size, settings["criticality"], settings["bounds"], default)
    except tiers.OutOfOrder:
        # A share and a count that were in order can cross when the window turns out otherwise.
        bounds = tiers.resolve(
            size, settings["criticality"], [None, settings["bounds"][1], None, None], default
        )
    start = card.start if card.driver else 0
    return Reading(found.measured, found.estimate, size, bounds, growth=found.growth, start=start)


def now(card: Card) -> Reading:
    return reading(card, look(card))
