"""The status line: it shows the reading, and saves what only it is told."""

from __future__ import annotations

import os
import time

from segue import files
from segue.gauge import bar, line
from segue.hosts import lines
from segue.hosts.claude import compaction, edge, tail
from segue.hosts.claude.hooks import hookio
from segue.reactions.reaction import Reaction
from segue.runs.tracking import Tracked
from segue.session import events as ev
from segue.store.home import Home, is_name
from segue.values import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any

    from segue.host import Hosts

CHAINED = "INSIDE_SEGUE_STATUS_LINE"
_HOST_MARGIN = 4
_LAG_SECONDS = 0.5


def respond(home: Home, hosts: Hosts, theirs: str) -> bytes:
    """`theirs` is the command of the status line that the user had before."""
    if os.getenv(CHAINED):
        return b""
    raw, data = lines.read_object()
    try:
        ours, wait = _ours(home, hosts, raw)
    except Exception as error:
        home.log_error("statusline", error)
        ours, wait = "Segue: unknown (see segue doctor)", 1.5
    above = b""
    if theirs:
        from segue.hosts.claude.hooks import chain

        above = chain.output(theirs, data, wait, {CHAINED: "1"})
    return b"\n".join(filter(None, (above, ours.encode("utf-8", "replace")))) + b"\n"


def _ours(home: Home, hosts: Hosts, raw: dict[str, Any]) -> tuple[str, float]:
    """The line, and how long to wait for theirs."""
    hook = hookio.parse(raw)
    # After a /clear this can run before SessionStart, which finds the old session by the pid.
    hook.pid = 0
    if is_name(hook.session):
        try:
            reaction = Reaction(Tracked.load(home, hosts, hook.session, wait=0.2), hook)
            reaction.attach()
            return _draw(reaction.tracked, raw)
        except (OSError, files.Busy):
            pass  # The line can still be drawn, and the hooks report a store that fails.
    tracked = Tracked.load(home, hosts, hook.session)
    tracked.apply(ev.Seen(hook.project, 0, hook.transcript, hook.model_window))
    tracked.refresh()
    return _draw(tracked, raw)


def _draw(tracked: Tracked, raw: dict[str, Any]) -> tuple[str, float]:
    context, model = edge.table(raw.get("context_window")), edge.table(raw.get("model"))
    counted = edge.input_tokens(edge.table(context.get("current_usage")))
    cost = edge.number(edge.table(raw.get("cost")).get("total_cost_usd"))
    limits = {
        name: [edge.number(limit.get("used_percentage")), edge.number(limit.get("resets_at"))]
        for name in ("five_hour", "seven_day")
        if (limit := edge.table(edge.table(raw.get("rate_limits")).get(name)))
    }
    tracked.apply(ev.StatusShown(_window(tracked, counted, context), cost, limits))
    reading = tracked.reading()
    # After a compaction the host repeats its old count, which is waited for only once.
    if counted > (reading.measured or 0) and counted != tracked.session.meter.awaited:
        tracked.apply(ev.StatusBehind(counted))
        _wait_for(tracked.session.identity.transcript, counted)
        reading = tracked.reading()
    settings, columns = tracked.session.settings, os.getenv("COLUMNS", "")
    width = int(columns) - _HOST_MARGIN if columns.isdecimal() else 200
    name = edge.text(model.get("display_name")) or edge.text(model.get("id"))
    colour = not os.getenv("NO_COLOR")
    cost += tracked.session.meter.earlier_cost
    text = line.draw(reading, name, cost, width, ascii_only=settings.ascii, colour=colour)
    if settings.categories and (holds := bar.categories(tracked.session.meter.categories, reading)):
        text += "\n" + holds[: max(width, 0)]
    return text, settings.status_wait


def _window(tracked: Tracked, counted: int, context: dict[str, Any]) -> int:
    model, session = edge.count(context.get("context_window_size")), tracked.session
    pinned, percent = session.settings.compaction["window"], context.get("used_percentage")
    size = compaction.revealed(
        counted, edge.number(percent), [session.meter.host_window, pinned], model
    )
    # Older hosts, such as 2.1.250, divide by the model's window even where a smaller one is set.
    return 0 if 0 < pinned < size == model else size


def _wait_for(transcript: str, tokens: int) -> None:
    """The host may not ask again until the next prompt, so a stale line would stay."""
    deadline = time.monotonic() + _LAG_SECONDS
    while time.monotonic() < deadline and (tail.read(transcript).measured or 0) < tokens:
        time.sleep(0.02)
