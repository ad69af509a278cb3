"""What a hook within a turn does only now and then, and may import more for."""

from __future__ import annotations

import os

from segue import files, texts
from segue.actions import checkpoint, finding, measure, recording
from segue.claude import edge, tools
from segue.claude.hookio import HookInput, ToolCall
from segue.gauge import tiers
from segue.hooks.storing import logged
from segue.memory.redaction import clean
from segue.plugin import writer
from segue.store import bindings, runs, signals
from segue.store.cards import Card
from segue.store.home import Home

_SECONDS = 10.0
_LOCK_SECONDS = 2.0


def bind(home: Home, card: Card, edits: list[ToolCall]) -> None:
    """The model has edited a workflow's file, or tried to."""
    for call in edits:
        if tools.apparent_ending(edge.content_text(call.response)) == "ok":
            with logged(home, "binding the workflow"):
                bindings.save(home, card.run, os.path.join(card.project, call.path))
    measure.refresh(home, card)


def teach(card: Card, *, with_state: bool) -> str:
    """The workflow's skill. Listing it for the model instead would show it in every project."""
    from segue.actions import workflows  # YAML is slow to import.

    state = workflows.for_brief(card.settings["workflow"], card.project) if with_state else ""
    return f"{texts.WORKFLOW_BOUND} {writer.skill_text('workflow')}\n\n{state}".strip()


def save_point(home: Home, card: Card, hook: HookInput) -> None:
    """The turn is about to be ended, or a high tier has been reached."""
    with logged(home, "checkpoint"), runs.open_for(home, card, _LOCK_SECONDS) as run:
        # A supervisor makes its own checkpoint as it hands off or stops.
        by_rule = card.settings.get("workflow") and not card.stopped
        if not card.driver or by_rule or (card.driver, card.stopped) == ("auto", "person"):
            checkpoint.make(run, card, tiers.NAMES[card.tier], _SECONDS)
        if card.stopped:
            recording.catch_up(run, _SECONDS)
            recording.add_batch(run, card.session, hook.calls)


def report_denials(home: Home, card: Card, calls: list[ToolCall]) -> None:
    for call in calls:
        subject = clean(call.command or call.path)[:500]
        signals.record(home, card.run, card.session, f"denied {call.name}", subject)


def report_ending(home: Home, card: Card, hook: HookInput) -> None:
    kind = f"failure {hook.cause}" if hook.event == "StopFailure" else "stop"
    signals.record(home, card.run, card.session, kind, clean(hook.message), hook.agents)


def are_of_project(home: Home, named: list[str], project: str) -> bool:
    """A name is looked up from the shell's folder, so every run that it could mean must be."""
    meant = [
        run.record.project
        for run in finding.each_run(home)
        if any(run.id.startswith(name) or run.record.name == name for name in named)
    ]
    return bool(meant) and all(files.is_same_folder(folder, project) for folder in meant)
