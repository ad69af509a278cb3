"""Rules AE-006a to e. This is on the hot path."""

from __future__ import annotations

from segue import texts
from segue.gauge.tiers import CRITICAL, EMERGENCY


class Rule:
    __slots__ = ("for_model", "for_person", "name", "needs_person")

    def __init__(self, letter: str, for_person: str, for_model: str, needs_person: bool) -> None:
        self.name = f"AE-006{letter}"
        self.for_person = f"Workflow rule {self.name}: {for_person}"
        self.for_model = f"The workflow's rule {self.name} applies: {for_model}"
        self.needs_person = needs_person


def at_tier(criticality: str, tier: int) -> Rule | None:
    if tier == CRITICAL:
        return Rule("a", "the context is at CRITICAL, so prepare a handoff.", texts.RULE_A, False)
    if tier == EMERGENCY and criticality < "C3":
        said = "the context is at EMERGENCY, and this session should end."
        return Rule("b", said, texts.RULE_B, False)
    if tier == EMERGENCY:
        said = f"{criticality} work has reached EMERGENCY. A person must decide how it goes on."
        return Rule("c", said, texts.RULE_PERSON, True)
    return None


def at_compaction(criticality: str, number: int) -> Rule | None:
    """`number` counts this session's compactions, from 1."""
    if criticality < "C3":
        return None
    if number == 1:
        said = f"{criticality} work was compacted. A person must authorise going on."
        return Rule("d", said, texts.RULE_PERSON, True)
    said = (
        f"{criticality} work was compacted again in one session. A person must decide; a new "
        "session is recommended."
    )
    return Rule("e", said, f"{texts.RULE_PERSON} Recommend a new session.", True)
