"""Goals and scheduled prompts, which start turns that nobody typed."""

from collections.abc import Iterator
from typing import Any

from segue.hosts.claude import edge
from segue.memory.facts import Stated

_WAKEUP = "wake-up"
"""A session has one at most, and the model is not told its id."""


def of_call(tool: str, given: dict[str, Any]) -> Stated | None:
    prompt = edge.text(given.get("prompt")).strip()
    if tool == "CronCreate":
        state = "once" if given.get("recurring") is False else "recurring"
        return Stated("", "schedule", "", state, f"cron {edge.text(given.get('cron'))}", prompt)
    if tool == "CronDelete":
        return Stated("", "schedule", edge.text(given.get("id")), "ended")
    if tool == "ScheduleWakeup" and given.get("stop"):
        return Stated("", "schedule", _WAKEUP, "ended")
    if tool == "ScheduleWakeup":
        when = f"{edge.count(given.get('delaySeconds'))} s after it was set"
        return Stated("", "schedule", _WAKEUP, "once", when, prompt)
    return None


def of_firing(raw: dict[str, Any]) -> Stated:
    name = _WAKEUP if raw.get("taskKind") == "loop" else edge.text(raw.get("taskId"))
    return Stated("", "schedule", name, "fired")


def of_attachment(attachment: dict[str, Any]) -> Iterator[Stated]:
    kind, condition = attachment.get("type"), edge.text(attachment.get("condition"))
    if kind == "session_cron_carry" and not attachment.get("wakeup"):
        yield Stated("", "schedule", _WAKEUP, "ended")
    elif kind == "goal_status" and (attachment.get("met") or attachment.get("failed")):
        # `/goal clear` is written down as met, too.
        yield Stated("", "goal", state="ended", text=condition)
    elif kind == "goal_status" and attachment.get("sentinel"):
        yield Stated("", "goal", state="set", text=condition)
