"""What the headless and the terminal driver have in common."""

from __future__ import annotations

import os
import shlex
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol

from segue import files, limits, texts
from segue.actions import briefing, measure, notes, recording
from segue.claude import facts, launch, places, settings
from segue.config import Config
from segue.display import one_line
from segue.gauge import tiers
from segue.memory.ledger import Ledger
from segue.memory.note import stated_status
from segue.memory.redaction import clean
from segue.plugin import writer
from segue.relay import processes
from segue.relay.events import Event, Turn
from segue.store import cards
from segue.store.cards import Card
from segue.store.runs import Run


class Report(Protocol):
    """Where a run shows what it is doing."""

    def say(self, line: str) -> None: ...

    def update(self, **changes: Any) -> None: ...


class Driver(ABC):
    kind = ""
    """What its sessions' cards call it."""

    def __init__(self, run: Run, config: Config, report: Report) -> None:
        self.run, self.home, self.config, self.report = run, run.home, config, report
        self.session = next((session.id for session in reversed(run.sessions)), "")
        self.alert: Callable[[str], None] = report.say
        """Called when a person is needed."""
        self.shortfall = ""
        """What Segue could not do for this run, which its ending repeats."""
        self.spare_hooks = run.folder / "clearing"
        """While this file is there, hooks that a headless /clear does not need exit at once."""

    @abstractmethod
    def send(self, text: str) -> None:
        """Prompt the session, starting or resuming the host if it is not running."""

    @abstractmethod
    def fresh(self, *, go_on: bool) -> None:
        """Start a fresh context from the brief."""

    @abstractmethod
    def interrupt(self, why: str) -> None: ...

    @abstractmethod
    def poll(self, seconds: float) -> list[Event]:
        """What has happened, waiting up to `seconds` for something to."""

    @abstractmethod
    def close(self) -> None: ...

    def card(self) -> Card:
        card = cards.load(self.home, self.session) or self._new_card(self.session)
        measure.refresh(self.home, card)
        return card

    def _new_card(self, session: str) -> Card:
        card = Card(session)
        card.run, card.project, card.fresh = self.run.id, self.run.record.project, True
        card.driver, card.flags = self.kind, self.run.record.flags
        return card

    def claim(self, session: str) -> None:
        """Make `session` the run's current one, with this driver in charge."""
        self.session = session
        with cards.Editing(self.home, session) as card:
            if not card.run:
                vars(card).update(vars(self._new_card(session)))
            card.run, card.driver, card.flags = self.run.id, self.kind, self.run.record.flags
            card.settings, card.overtime, card.notice = {}, False, ""
            self.run.add_session(session, card.transcript)
        self.run.end_session(session, "")

    def can_resume(self) -> bool:
        """Whether the session's transcript is there, and holds what the model was asked."""
        card = cards.load(self.home, self.session)
        return bool(
            card and places.find_transcript(card.session, card.transcript) and card.prompted
        )

    def prepare_launch(self, *, resume: bool) -> tuple[list[str], dict[str, str]]:
        """The host's arguments and environment. Whatever the run left running is ended first."""
        self.end_processes()
        notes.take(self.home, self.run.id)
        self.claim(self.session if resume else str(uuid.uuid4()))
        note = str(self.run.note_path)
        environment = launch.environment(
            SEGUE_HOME=self.home.root,
            SEGUE_NOTE_PATH=note,
            ICC_HANDOFF_PATH=note,
            **{processes.MARK: str(self.run.folder)},
        )
        plugin = ["--plugin-dir", str(writer.write(self.home.root))]
        session = ["--resume" if resume else "--session-id", self.session]
        return [*self._arguments(note), *plugin, *session], environment

    def end_processes(self) -> None:
        processes.end_all(str(self.run.folder))
        self.spare_hooks.unlink(missing_ok=True)
        if self.session:
            recording.catch_up(self.run)
            Ledger(self.run.db).end_background(self.session)

    def _arguments(self, note: str) -> list[str]:
        project = self.run.record.project
        appended, rest = launch.take(self.run.record.claude_args, "--append-system-prompt")
        paths, rest = launch.take(rest, "--append-system-prompt-file")
        appended += [files.read_text(os.path.join(project, p), limits.TASK_BYTES) for p in paths]
        system = "\n\n".join([*appended, texts.SYSTEM.format(note=note), texts.UNATTENDED])
        given = {argument.partition("=")[0] for argument in rest}
        mode = self.config.permission_mode
        if not (mode or settings.default_permission_mode(project, rest)):
            mode = "acceptEdits"
        if mode and not given & {"--permission-mode", "--dangerously-skip-permissions"}:
            rest += ["--permission-mode", mode]
        if self.config.model and "--model" not in given:
            rest += ["--model", self.config.model]
        return [*rest, "--append-system-prompt", system]

    def report_denial(self, tool: str, subject: str) -> None:
        rule = tool
        if tool == facts.SHELL_TOOL and subject.split():
            rule = f"Bash({clean(subject).split()[0]} *)"
        flag = f"-- --allowedTools {shlex.quote(rule)}"
        if flag not in self.run.record.denied:
            self.run.record.denied.append(flag)
            what = one_line(clean(f"{tool} {subject}"), 120)
            self.report.say(f"Claude Code denied {what}. To allow it, add: {flag}")

    def ended(self, turn: Turn) -> Turn:
        """`turn`, with what the hooks recorded of it."""
        card = self.card()
        # A turn that is cut short can leave its note behind, with no hook to take it in.
        note = notes.take(self.home, self.run.id) or card.note
        stopped = turn.stopped or card.stopped or ("note" if note == "continue" else "")
        if card.escalation and (stopped or turn.fault in ("too_long", "refused")):
            stopped = "person"
        warned = turn.warned or card.told >= tiers.WARNING
        text = card.escalation if stopped == "person" else turn.text
        status = stated_status(turn.text)
        return replace(turn, text=text, note=note, status=status, stopped=stopped, warned=warned)

    def blocked_by_hook(self, said: str) -> Turn:
        """Someone else's hook has ended the turn. Going on would only defy it."""
        words = one_line(clean(said.partition("Original prompt:")[0]), 600)
        reason = f"A hook of Claude Code's stopped the work: {words or 'it gave no reason.'}"
        return Turn(reason, "person")

    def send_off(self, most: int | None = None) -> str:
        """The brief for a context that this driver starts."""
        recording.catch_up(self.run)
        brief = briefing.of_run(self.run, self.card(), texts.LEAD_GO_ON, most)
        briefing.keep(self.run, brief)
        return brief
