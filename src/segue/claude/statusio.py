"""What the host gives the status line."""

from __future__ import annotations

from segue.claude import edge
from segue.claude.hookio import HookInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class StatusInput(HookInput):
    def __init__(self, raw: dict[str, Any]) -> None:
        super().__init__(raw)
        context, model = edge.table(raw.get("context_window")), edge.table(raw.get("model"))
        self.project = (
            edge.text(edge.table(raw.get("workspace")).get("project_dir")) or self.project
        )
        self.model = edge.text(model.get("display_name")) or edge.text(model.get("id"))
        self.input_tokens = edge.input_tokens(edge.table(context.get("current_usage")))
        self.percent = edge.number(context.get("used_percentage"))
        self.cost = edge.number(edge.table(raw.get("cost")).get("total_cost_usd"))
        self.limits = {
            name: [edge.number(limit.get("used_percentage")), edge.number(limit.get("resets_at"))]
            for name in ("five_hour", "seven_day")
            if (limit := edge.table(edge.table(raw.get("rate_limits")).get(name)))
        }
