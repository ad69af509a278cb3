"""Watching a pane, through one run after another, until the pane ends."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace
from typing import Any

from segue import files
from segue.actions import finding, recording, resolve
from segue.claude import ending, live
from segue.errors import SegueError
from segue.memory.intake import Intake
from segue.memory.ledger import Ledger
from segue.relay import events as ev
from segue.relay import starting
from segue.relay.driver import Report
from segue.relay.supervisor import Supervisor
from segue.relay.tmux import Pane
from segue.relay.watcher import Watcher, host_in
from segue.store import bindings, cards
from segue.store.cards import Card
from segue.store.home import Home
from segue.store.runs import Record, Run

_START_SECONDS = 8.0
_NO_HOST = "No Claude Code session is open in pane {}. Start one there first."
_NO_PLUGIN = "That session does not have Segue's plugin. Run `segue install`, then start it again."


@dataclass
class Watch:
    home: Home
    pane: Pane
    flags: dict[str, Any]
    task: str
    report: Report
    caught: list[int]
    workflow: str = ""

    def until_the_pane_ends(self) -> Record:
        """Returns the record of the last run."""
        state = self.pane.state()
        self.place = f"{state and state.server}-{self.pane.id}"
        self.home.prepare()
        busy = f"Pane {self.pane.id} already has a watcher. Stop that one first."
        with files.Lock(self.home.path("hosts", f"pane-{self.place}.lock"), wait=0.2, busy=busy):
            while True:
                record = self._one_run(*self._session())
                self.task = self.workflow = ""
                stuck = record.outcome in ("no_progress", "no_room", "failed")
                if self.caught or stuck or host_in(self.pane) is None:
                    return record

    def _session(self) -> tuple[live.Live, Card]:
        deadline = time.monotonic() + _START_SECONDS
        while True:
            host = host_in(self.pane)
            if host and (card := cards.load(self.home, host.session)) and card.pid == host.pid:
                return host, card
            if time.monotonic() > deadline or self.caught:
                raise SegueError(_NO_PLUGIN if host else _NO_HOST.format(self.pane.id))
            time.sleep(0.05)

    def _one_run(self, host: live.Live, card: Card) -> Record:
        is_empty = host.status != "busy" and ending.of_last_turn(card.transcript)[0] == "empty"
        earlier = self._unfinished(card) if is_empty and not self.task else ""
        card.flags, card.driver = self.flags, "tmux"
        unlimited = {"max_cost": None, "max_time": None, "session_timeout": 0, "until": ""}
        config = replace(resolve.strictly(self.home, card), **unlimited)  # type: ignore[arg-type]
        with (
            Run(self.home, earlier or card.run, card.project) as run,
            starting.sole_supervisor(run),
        ):
            record = run.record
            self.report.say(f"Run {run.id}")
            record.mode, record.flags, record.pane = "watch", self.flags, self.place
            record.has_task = record.has_task or bool(self.task)
            if self.workflow:
                bindings.save(self.home, run.id, self.workflow)
            driver = Watcher(run, config, self.report, self.pane, host)
            recording.catch_up(run)
            if self.task:
                Intake(Ledger(run.db), host.session).hand_in(
                    f"said:{time.time()}", "task", self.task
                )
            wakes = is_empty and (self.task or earlier or (card.unread and card.restoring == "go"))
            if not wakes:
                driver.catch_up(host)
            rules = replace(
                starting.rules_for(driver),
                max_sessions=float("inf"),
                watching=True,
                has_task=record.has_task,
            )
            Supervisor(driver, rules, self.caught).supervise(
                ev.Begin("brief" if wakes else "attach")
            )
            return record

    def _unfinished(self, card: Card) -> str:
        """The run that was last watched in this pane, if it was left in the middle of its work."""
        for run in finding.each_run(self.home):
            if (run.record.pane, run.record.project) == (self.place, card.project):
                return run.id if run.record.unfinished else ""
        return ""
