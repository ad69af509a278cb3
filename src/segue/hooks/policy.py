"""What each tier leads to. It changes the card, and does no I/O."""

from __future__ import annotations

import os

from segue import texts
from segue.claude.hookio import FILE_TOOLS, Answer, ToolCall
from segue.gauge.reading import Reading
from segue.gauge.tiers import CRITICAL, EMERGENCY, LOW, NOMINAL, WARNING
from segue.store.cards import Card

_DENIALS = 3
_PLAIN = " _-.,:/+=@%"
_UNQUOTE = str.maketrans("", "", "'\"")
_ADVICE = {
    WARNING: " Claude has been asked to update its note.",
    CRITICAL: " A checkpoint is saved.",
    EMERGENCY: " Compaction is near. For a fresh context instead: /segue:handoff, then /clear.",
}


def judge(card: Card, reading: Reading, note: str, *, in_batch: bool) -> Answer:
    card.tier, card.fill = reading.tier, reading.tokens or 0
    answer = _supervise(card, reading, note, in_batch) if card.driver else _assist(card, note)
    if card.tier > card.shown and card.tier >= LOW:
        card.shown = card.tier
        advice = "" if card.driver else _ADVICE.get(card.tier, "")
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
    if card.stopped:
        return Answer(stop=texts.STOPPED)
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


def guard(card: Card, call: ToolCall, note: str) -> Answer:
    """Before a tool runs."""
    if call.name in FILE_TOOLS and os.path.normpath(call.path) == note:
        return Answer(allow=True)
    if card.driver and (card.note or card.stopped):
        return _deny(card, call, texts.DENY_AFTER_NOTE.format(note=note))
    if card.driver and card.tier >= CRITICAL and card.told and call.name not in FILE_TOOLS:
        return _deny(card, call, texts.DENY.format(note=note))
    card.denials = card.denials_seen = 0
    return Answer(allow=is_plain_recall(call.command))


def _deny(card: Card, call: ToolCall, reason: str) -> Answer:
    card.denials += 1
    card.denied = [*card.denied[-199:], call.id]
    return Answer(deny=reason)


def is_plain_recall(command: str) -> bool:
    """Whether the shell would run `segue recall` with some words, and do nothing else."""
    if not command.startswith("segue recall ") or "--transcript" in command.translate(_UNQUOTE):
        return False
    quote = ""
    for char in command.rstrip():
        if char == quote:
            quote = ""
        elif not quote and char in "'\"":
            quote = char
        elif char in "$`\\!" if quote == '"' else not (quote or char.isalnum() or char in _PLAIN):
            return False
    return not quote
