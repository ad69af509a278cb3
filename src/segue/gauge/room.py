"""How much room a bound must leave, judged by how contexts have grown."""

from collections.abc import Sequence

from segue.gauge.window import Window

NOTE_TOKENS = 2000
"""The request for a note, and a generous note."""
SAFE = 0.99
_GAP = 5000
_STEPS_AFTER = (2, 1, 0)
"""Steps between hearing of WARNING, CRITICAL or EMERGENCY and writing the note."""

Growths = Sequence[Sequence[int]]
"""For each context, the growth of each step."""


def _crossings(growths: Growths, more: int) -> list[tuple[int, int]]:
    """Each step's growth, and what would still be needed once it had crossed a bound."""
    return [
        (growth, sum(steps[i + 1 : i + 1 + more]) + NOTE_TOKENS)
        for steps in growths
        for i, growth in enumerate(steps)
    ]


def _share(crossings: list[tuple[int, int]], room: int) -> float:
    """A bound can lie anywhere within a step, so a large step crosses one more often."""
    total = sum(growth for growth, _ in crossings)
    short = sum(min(max(growth + after - room, 0), growth) for growth, after in crossings)
    return 1 - short / total if total else 1.0


def coverage(growths: Growths, bounds: list[int], window: Window) -> list[float]:
    """For WARNING, CRITICAL and EMERGENCY, the share of cases in which the note fits."""
    pairs = zip(_STEPS_AFTER, bounds[1:], strict=True)
    return [_share(_crossings(growths, more), window.ceiling - bound) for more, bound in pairs]


def needed(growths: Growths) -> list[int]:
    """For the same three, the least room under the ceiling that is safe, in whole thousands."""
    rooms = []
    for more in _STEPS_AFTER:
        crossings = _crossings(growths, more)
        least, most = 0, max((sum(pair) for pair in crossings), default=0) // 1000 + 1
        while least < most:
            middle = (least + most) // 2
            is_safe = _share(crossings, middle * 1000) >= SAFE
            least, most = (least, middle) if is_safe else (middle + 1, most)
        rooms.append(least * 1000)
    return rooms


def recommend(rooms: list[int], defaults: list[int], window: Window) -> list[int]:
    """The four bounds in whole percent: the defaults, pulled down where they come too late."""
    latest = [window.ceiling - room for room in (rooms[0], *rooms)]
    shares = [min(pair) * 100 // window.size for pair in zip(defaults, latest, strict=True)]
    gap = max(_GAP * 100 // window.size, 1)
    for i in (2, 1, 0):
        shares[i] = min(shares[i], shares[i + 1] - gap)
    return shares
