"""The window and the ceiling, from the best evidence at hand."""

from __future__ import annotations

_ASSUMED = 200_000
_ASSUMED_CAP = 400_000
_KNOWN_SIZES = (200_000, 400_000, 1_000_000)
_OUTPUT_ROOM = 20_000
_COMPACTION_ROOM = 13_000
_HARD_LIMIT_ROOM = 3_000

SOURCES = {
    "user": "your setting",
    "host": "reported by Claude Code",
    "environment": "from Claude Code's environment",
    "settings": "from Claude Code's settings",
    "assumed": "assumed",
    "disproved": "assumed, since a request outgrew the earlier figure",
}


class Compaction:
    """How the host is set to compact. Zero means not set."""

    __slots__ = ("enabled", "max_output", "percent", "small_models", "source", "window")

    def __init__(
        self,
        window: int = 0,
        source: str = "settings",
        enabled: bool = True,
        max_output: int = 0,
        percent: int = 0,
        small_models: bool = False,
    ) -> None:
        self.window, self.source, self.enabled = window, source, enabled
        self.max_output, self.percent, self.small_models = max_output, percent, small_models

    def ceiling(self, window: int) -> int:
        usable = window - min(self.max_output or _OUTPUT_ROOM, _OUTPUT_ROOM)
        ceiling = usable - (_COMPACTION_ROOM if self.enabled else _HARD_LIMIT_ROOM)
        if self.enabled and 0 < self.percent <= 100:
            ceiling = min(ceiling, usable * self.percent // 100)
        # The host has no window this small, but people set one to try Segue out.
        return ceiling if ceiling > 0 else max(window * 5 // 6, 1)


class Window:
    __slots__ = ("ceiling", "size", "source")

    def __init__(self, size: int, ceiling: int, source: str) -> None:
        self.size, self.ceiling, self.source = size, ceiling, source


def find(
    compaction: Compaction,
    *,
    user: int = 0,
    host: int = 0,
    host_ceiling: int = 0,
    model: int = 0,
    peak: int = 0,
) -> Window:
    """`model` is the model's own window, and `peak` the largest request known to have passed."""
    if user:
        return Window(user, compaction.ceiling(user), "user")
    size, source = (host, "host") if host else _from_settings(compaction, model)
    if peak > size:
        size = next((known for known in _KNOWN_SIZES if known >= peak), peak)
        return Window(size, compaction.ceiling(size), "disproved")
    # The threshold that the host reports leaves out its percentage override.
    reported = host_ceiling if host and not compaction.percent else 0
    return Window(size, reported or compaction.ceiling(size), source)


def _from_settings(compaction: Compaction, model: int) -> tuple[int, str]:
    if compaction.small_models:
        model = _ASSUMED
    if model and not compaction.enabled:
        return model, "settings"
    if compaction.window:
        return min(compaction.window, model or compaction.window), compaction.source
    if model and compaction.percent:
        return model, "environment"
    return min(model, _ASSUMED_CAP) or _ASSUMED, "assumed"


def revealed(tokens: int, percent: float, candidates: list[int], model: int) -> int:
    """The window that the host's rounded percentage implies; 0 if it implies none."""
    if not tokens or not 1 <= percent < 100:
        return 0
    least, most = tokens * 100 / (percent + 0.5), tokens * 100 / (percent - 0.5)
    most = min(most, model or most)
    middle = tokens * 100 / percent
    roundest = [round(middle / step) * step for step in (100_000, 50_000, 10_000, 1000)]
    sizes = (*candidates, model, *_KNOWN_SIZES, *roundest)
    return next((size for size in sizes if least <= size <= most), 0)
