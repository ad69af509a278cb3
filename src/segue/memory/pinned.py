"""Pins, as a model is given them."""

from collections.abc import Sequence

from segue import texts
from segue.memory.quoting import verbatim
from segue.store.repositories import Pin


def section(pins: Sequence[Pin]) -> str:
    lines = [verbatim(f"{pin.id} user", pin.text) for pin in pins]
    return "\n".join([texts.PINS, *lines]) + "\n\n" if pins else ""
