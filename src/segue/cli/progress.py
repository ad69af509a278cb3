"""A run's progress: one live line in a terminal, and plain lines anywhere else."""

import contextlib
import time
from dataclasses import dataclass, replace
from typing import Any, Self, TextIO

from rich.console import Console
from rich.live import Live
from rich.text import Text

from segue.display import one_line, tokens
from segue.gauge import bar
from segue.gauge.reading import Reading

_STYLES = ("green", "yellow", "yellow", "red", "magenta")


@dataclass(frozen=True)
class _View:
    session: int = 0
    reading: Reading | None = None
    cost: float = 0.0
    doing: str = ""
    phase: str = "working"


class Progress:
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._view = stream, _View()
        self._ascii = "utf" not in (stream.encoding or "").lower()
        console = Console(file=stream, highlight=False)
        is_live = stream.isatty() and not console.is_dumb_terminal
        self._live = Live(console=console, auto_refresh=False, transient=True) if is_live else None

    def __enter__(self) -> Self:
        if self._live:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            with contextlib.suppress(OSError):
                self._live.stop()

    def say(self, line: str) -> None:
        # The work must not end because its terminal or pipe has.
        with contextlib.suppress(OSError):
            if self._live:
                self._live.console.print(Text(one_line(line)))
            else:
                print(time.strftime("%H:%M:%S"), one_line(line), file=self._stream, flush=True)

    def update(self, **changes: Any) -> None:
        before, self._view = self._view, replace(self._view, **changes)
        if self._view.session != before.session:
            self._view = replace(self._view, doing="")
            self.say(f"Session {self._view.session} started.")
        if self._live:
            with contextlib.suppress(OSError):
                self._live.update(self._line(), refresh=True)
        elif changes.get("reading"):
            self.say(self._line().plain)

    def _line(self) -> Text:
        view = self._view
        line = Text(f"Session {view.session} ", no_wrap=True, overflow="ellipsis")
        if reading := view.reading:
            fill = f"{reading.percent}% {tokens(reading.tokens or 0)}"
            line.append(
                f"{bar.draw(reading, ascii_only=self._ascii)} {fill} ", _STYLES[reading.tier]
            )
        doing = view.doing if view.phase in ("working", "waiting") else ""
        return line.append(f"${view.cost:.2f} ").append(one_line(doing or view.phase, 100), "dim")
