"""The Python side of the in-process module: what it reports, and what it is told to do."""

from __future__ import annotations

import json

from segue.actions import measure
from segue.claude import edge, hookio, tail
from segue.display import tokens
from segue.hooks import turns
from segue.store import cards
from segue.store.cards import Card
from segue.store.home import Home
from segue.workflow import FILE_NAME

_ONE_STEP = 40_000
"""More than the largest step in the transcripts that were measured."""


def respond(home: Home) -> bytes:
    """The host puts the plugin's name before a `line`."""
    given = hookio.ModuleInput(hookio.read_object()[0])
    with cards.Editing(home, given.session, wait=3.0) as card:
        if given.event in ("step", "end"):
            card.pid = 0  # The /clear must find this session, whatever became of its pointer.
        turns.attach(home, card, given)
        _take_charge(card, given.wish)
        if given.event == "report":
            orders = _report(card, given) | _calm(card)
        elif given.event == "switch":
            state = "on" if card.driver == "auto" else "off"
            change = f"/segue-auto {'off' if state == 'on' else 'on'} changes that."
            orders = {"line": f"Automatic handoffs are {state} for this session. {change}"}
        else:
            from segue.hooks import auto

            orders = auto.hand_off(home, card, at_end=given.event == "end")
    return json.dumps(orders).encode()


def _take_charge(card: Card, wish: str) -> None:
    """Under `segue run` or `segue watch`, their driver alone acts."""
    card.has_module = True
    wanted = wish == "on" or (wish != "off" and card.settings["auto"])
    if wanted and not (card.driver or card.given_up):
        card.driver, card.told = "auto", 0
    elif card.driver == "auto" and not wanted:
        card.release()


def _calm(card: Card) -> dict[str, object]:
    """Until when the hooks would have nothing to say, so that they need not run."""
    if card.told or card.by_hand or card.stopped or card.notice or card.settings.get("workflow"):
        return {}
    low, warning, *_ = measure.reading(card, tail.Tail()).bounds
    below = min(warning if card.shown else low, warning - _ONE_STEP)
    words = ["segue ", "note.md", FILE_NAME, card.settings.get("workflow_name") or FILE_NAME]
    return {"calm": {"below": below, "unless": words}}


def _report(card: Card, given: hookio.ModuleInput) -> dict[str, object]:
    size = edge.Sized(given.breakdown)
    if size.window:
        card.host_window, card.host_ceiling = size.window, size.ceiling
        card.categories = size.categories
    before, card.handed_off_at = card.handed_off_at, 0
    if not before:
        return {}
    after = tokens(given.tokens) if given.tokens else "an unknown fill"
    line = f"Handed off to a fresh context, from {tokens(before)} to {after}."
    return {"line": f"{line} /segue-auto off stops this."}
