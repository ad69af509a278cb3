"""When a transcript's row was written. It is apart from `fields`, which hooks import."""

from datetime import datetime
from typing import Any

from segue.hosts import fields


def time_of(raw: dict[str, Any]) -> float:
    try:
        return datetime.fromisoformat(fields.text(raw.get("timestamp"))).timestamp()
    except (ValueError, OverflowError):
        return 0.0
