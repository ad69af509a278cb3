"""The status line: it shows the reading, and saves what only it is told."""

from __future__ import annotations

import os
import time

from segue import files
from segue.actions import measure
from segue.claude import hookio, tail
from segue.claude.statusio import StatusInput
from segue.gauge import bar, line, window
from segue.hooks import turns
from segue.store import cards
from segue.store.cards import Card
from segue.store.home import Home, is_name

CHAINED = "INSIDE_SEGUE_STATUS_LINE"
_HOST_MARGIN = 4
_LAG_SECONDS = 0.5


def respond(home: Home, theirs: str) -> bytes:
    """`theirs` is the command of the status line that the user had before."""
    if os.getenv(CHAINED):
        return b""
    raw, data = hookio.read_object()
    try:
        given = StatusInput(raw)
        ours, wait, is_behind = _ours(home, given)
        if is_behind and _catches_up(given):
            ours, wait, _ = _ours(home, given)
    except Exception as error:
        home.log_error("statusline", error)
        ours, wait = "Segue: unknown (see segue doctor)", 1.5
    above = b""
    if theirs:
        from segue.hooks import chain

        above = chain.output(theirs, data, wait, {CHAINED: "1"})
    return b"\n".join(filter(None, (above, ours.encode("utf-8", "replace")))) + b"\n"


def _catches_up(given: StatusInput) -> bool:
    """The host may not ask again until the next prompt, so a stale line would stay."""
    deadline = time.monotonic() + _LAG_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.02)
        if (tail.read(given.transcript).measured or 0) >= given.input_tokens:
            return True
    return False


def _ours(home: Home, given: StatusInput) -> tuple[str, float, bool]:
    if is_name(given.session):
        try:
            with cards.Editing(home, given.session, wait=0.2) as card:
                turns.attach(home, card, given)
                return _draw(card, given)
        except (OSError, files.Busy):
            pass  # The line can still be drawn, and the hooks report a store that fails.
    card = cards.load(home, given.session) or Card("")
    card.project, card.transcript = card.project or given.project, given.transcript
    card.model_window = given.model_window
    measure.refresh(home, card)
    return _draw(card, given)


def _draw(card: Card, given: StatusInput) -> tuple[str, float, bool]:
    """The line, how long to wait for theirs, and whether to wait for the transcript."""
    settings = card.settings
    likely = [card.host_window, settings["compaction"]["window"]]
    size = window.revealed(given.input_tokens, given.percent, likely, given.model_window)
    # Older hosts, such as 2.1.250, divide by the model's window even where a smaller one is set.
    if size and size != card.host_window and not 0 < likely[1] < size == given.model_window:
        card.host_window, card.host_ceiling = size, 0
    card.cost, card.limits = max(card.cost, given.cost), given.limits or card.limits
    reading = measure.now(card)
    columns = os.getenv("COLUMNS", "")
    width = int(columns) - _HOST_MARGIN if columns.isdecimal() else 200
    colour = not os.getenv("NO_COLOR")
    text = line.draw(
        reading, given.model, given.cost, width, ascii_only=settings["ascii"], colour=colour
    )
    if settings["categories"] and (holds := bar.categories(card.categories, reading)):
        text += "\n" + holds[: max(width, 0)]
    # After a compaction the host repeats its old count, which is waited for only once.
    if is_behind := card.awaited != given.input_tokens > (reading.measured or 0):
        card.awaited = given.input_tokens
    return text, settings["status_wait"], is_behind
