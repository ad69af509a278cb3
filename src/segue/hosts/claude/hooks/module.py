"""The Python side of the in-process module: what it reports, and what it is told to do."""

from __future__ import annotations

from segue import quickjson, texts
from segue.gauge.tail import Tail
from segue.hosts.claude import edge
from segue.reactions.reaction import Reaction
from segue.session import events as ev
from segue.session.effects import PrepareHandoff
from segue.values import TYPE_CHECKING
from segue.workflow import FILE_NAME

if TYPE_CHECKING:
    from typing import Any

_ONE_STEP = 40_000
"""More than the largest step in the transcripts that were measured."""


def respond(r: Reaction, event: str, raw: dict[str, Any]) -> bytes:
    """The host puts the plugin's name before a `line`."""
    r.attach(at_boundary=event in ("step", "end"))
    r.send(ev.ModuleHeard(raw["wish"] if raw.get("wish") in ("on", "off") else ""))
    r.tracked.refresh()
    orders: dict[str, object] = {}
    if event == "report":
        breakdown = edge.sized(edge.table(raw.get("breakdown")))
        r.send(breakdown, ev.ModuleReported(edge.count(raw.get("tokens"))))
        orders |= _steps_to_skip(r)
    elif event == "switch":
        state, other = ("on", "off") if r.session.driver == "auto" else ("off", "on")
        r.answer.notice = texts.AUTO_IS.format(state=state, other=other)
    elif PrepareHandoff(event == "end") in r.send(ev.ModuleOffered(at_end=event == "end")):
        from segue.reactions import automatic

        if (brief := automatic.hand_off(r, waits=event == "end")) is not None:
            orders = {"clear": True, "brief": brief} if brief else {"clear": True}
    line = {"line": r.answer.notice} if r.answer.notice else {}
    return quickjson.dumps(line | orders).encode()


def _steps_to_skip(r: Reaction) -> dict[str, object]:
    """Until when the hooks would have nothing to say, so that they need not run."""
    s = r.session
    is_alert = s.context.told or s.handoff.by_hand or s.turn.stopped or s.settings.workflow
    if is_alert or s.handoff.pending_notice:
        return {}
    low, warning, *_ = r.tracked.reading(Tail()).bounds
    below = min(warning if s.context.shown else low, warning - _ONE_STEP)
    words = ["segue ", "note.md", FILE_NAME, s.settings.workflow_name or FILE_NAME]
    return {"calm": {"below": below, "unless": words}}
