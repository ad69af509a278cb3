"""Typing into a session that a person may be using too."""

import time
from collections.abc import Callable

from segue.hosts.claude.drivers import screen
from segue.hosts.claude.drivers.tmux import Pane

_ECHO_SECONDS = 3.0


def obstacle(pane: Pane, own_draft: str = "") -> str:
    """What stands in the way of typing, if anything."""
    state = pane.state()
    box = screen.input_box(pane.capture())
    if state and state.in_mode:
        return "the pane is in copy mode"
    if state is None or box is None:
        return "a dialog or menu is open"
    if box.waits_for_limit:
        return "Claude Code is waiting out a usage limit"
    return "there is a draft in the input box" if box.text not in ("", own_draft) else ""


def draft(pane: Pane) -> str:
    box = screen.input_box(pane.capture())
    return box.text if box else ""


def submit(pane: Pane, text: str, still_idle: Callable[[], bool]) -> bool:
    """Paste one line into an empty box, and press Enter only if the box holds just that."""
    pane.paste(text)
    deadline, wanted = time.monotonic() + _ECHO_SECONDS, _squeezed(text)
    while wanted not in _squeezed(seen := draft(pane)):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.005)
    state = pane.state()
    if state is None or state.in_mode or not still_idle():
        return False
    if _squeezed(seen) == wanted:
        pane.keys("Enter")
        return True
    _retract(pane, text, seen)
    return False


def is_left_over(pane: Pane, text: str) -> bool:
    """Whether `text` is in the box already, from a try that was cut short."""
    return _squeezed(draft(pane)) == _squeezed(text)


def _retract(pane: Pane, text: str, seen: str) -> None:
    """The person began to type at the same moment. Take our words out from among theirs."""
    before = max(seen.find(text[:6]), 0)
    pane.keys("Home", *["Right"] * before, *["DC"] * len(text), "End")


def _squeezed(text: str) -> str:
    """The box wraps long lines."""
    return "".join(text.split())
