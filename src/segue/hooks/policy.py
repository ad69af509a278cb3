"""What each tier leads to. It changes the card, and does no I/O."""

from __future__ import annotations

import os

from segue import texts
from segue.claude.hookio import FILE_TOOLS, Answer, ToolCall
from segue.gauge.reading import Reading
from segue.gauge.tiers import CRITICAL, EMERGENCY, LOW, NOMINAL, WARNING
from segue.hooks import own_commands
from segue.store.cards import Card

_DENIALS = 3
_ADVICE = {
    WARNING: " Claude has been asked to update its note.",
    CRITICAL: " A checkpoint is saved.",
    EMERGENCY: " Compaction is near. For a fresh context instead: /segue:handoff, then /clear.",
}


def judge(card: Card, reading: Reading, note: str, *, in_batch: bool) -> Answer:
    card.tier, card.fill = reading.tier, reading.tokens or 0
    rule, told = None, card.told
    if workflow := card.settings.get("workflow"):
        from segue.workflow import escalation

        rule = escalation.at_tier(card.settings["criticality"], card.tier)
        if rule and rule.needs_person and card.driver and not card.escalated:
            card.escalation, card.escalated = rule.for_person, True
    answer = _supervise(card, reading, note, in_batch) if card.driver else _assist(card, note)
    if workflow and answer.context and card.driver and not told:
        answer.context += f"\n\n{texts.WORKFLOW_FIRST}"
    elif rule and answer.context and not card.driver:
        answer.context = texts.ESCALATE.format(rule=rule.for_model, note=note)
    if card.tier > card.shown and card.tier >= LOW:
        card.shown = card.tier
        advice = "" if card.driver else _ADVICE.get(card.tier, "")
        advice += f" {rule.for_person}" if rule and (rule.needs_person or not card.driver) else ""
        answer.notice = f"Segue: context at {reading.describe()}, tier {reading.tier_name}.{advice}"
    return answer


def _assist(card: Card, note: str) -> Answer:
    if card.tier < WARNING or card.tier <= card.told:
        return Answer()
    template = texts.REMIND if card.told else texts.SUGGEST
    card.told = card.tier
    return Answer(context=template.format(note=note))


def _supervise(card: Card, reading: Reading, note: str, in_batch: bool) -> Answer:
    if in_batch:
        card.stopped = card.stopped or _reason_to_stop(card, reading)
        card.denials_seen = card.denials
    if card.stopped and card.escalation:
        card.stopped = "person"
    if card.stopped:
        return Answer(stop=f"Segue: {card.escalation}" if card.escalation else texts.STOPPED)
    tier = max(card.tier, WARNING if card.overtime else NOMINAL)
    if card.note or tier < WARNING or tier <= card.told:
        return Answer()
    template = texts.ASK_AGAIN if card.told else texts.ASK
    card.told = tier
    return Answer(context=template.format(note=note))


def _reason_to_stop(card: Card, reading: Reading) -> str:
    if card.note == "continue":
        return "note"
    if reading.no_room and not card.note:
        return "no_room"
    had_its_chance = card.tier == EMERGENCY and card.told >= CRITICAL and not card.note
    return "forced" if had_its_chance or (card.denials >= _DENIALS and card.denials_seen) else ""


def guard(card: Card, call: ToolCall, note: str, folder: str, *, can_write: bool = True) -> Answer:
    """Before a tool runs."""
    if call.name in FILE_TOOLS and os.path.normpath(call.path) == note:
        return Answer(allow=True)
    if card.driver and card.stopped == "person":
        return _deny(card, call, texts.DENY_FOR_PERSON.format(note=note))
    has_workflow = card.driver in ("run", "tmux") or card.settings.get("workflow")
    if has_workflow and can_write and own_commands.is_workflow(call.command, card.project, folder):
        return Answer(allow=True)
    if card.driver and (card.note or card.stopped):
        return _deny(card, call, texts.DENY_AFTER_NOTE.format(note=note))
    if card.driver and card.tier >= CRITICAL and card.told and call.name not in FILE_TOOLS:
        return _deny(card, call, texts.DENY.format(note=note))
    card.denials = card.denials_seen = 0
    return Answer(allow=own_commands.is_recall(call.command))


def _deny(card: Card, call: ToolCall, reason: str) -> Answer:
    card.denials += 1
    card.denied = [*card.denied[-199:], call.id]
    return Answer(deny=reason)
