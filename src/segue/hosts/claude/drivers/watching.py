"""Watching a pane, through one run after another, until the pane ends."""

import time
from dataclasses import dataclass, replace
from typing import Any

from segue import files
from segue.errors import SegueError
from segue.host import Hosts
from segue.hosts.claude import live
from segue.hosts.claude.drivers.tmux import Pane
from segue.hosts.claude.drivers.watcher import Watcher, host_in
from segue.hosts.claude.hooks import parts
from segue.hosts.claude.transcripts import ending
from segue.memory.intake import Intake
from segue.relay import events as ev
from segue.relay import starting
from segue.relay.reporting import Reporter
from segue.relay.supervisor import Supervisor
from segue.runs import recording
from segue.runs.run import Record, Run, each_run
from segue.runs.tracking import Tracked
from segue.session import saved
from segue.session.events import Claimed
from segue.session.state import Session
from segue.store import bindings
from segue.store.home import Home

_START_SECONDS = 8.0
_NO_HOST = "No Claude Code session is open in pane {}. Start one there first."
_NO_PLUGIN = "That session does not have Segue's plugin. Run `segue install`, then start it again."


@dataclass
class Watch:
    home: Home
    hosts: Hosts
    pane: Pane
    flags: dict[str, Any]
    task: str
    report: Reporter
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

    def _session(self) -> tuple[live.Live, Session]:
        deadline = time.monotonic() + _START_SECONDS
        while True:
            host = host_in(self.pane)
            session = host and saved.load(self.home, host.session)
            if host and session and session.identity.pid == host.pid:
                if not parts.is_starting(self.home, session.id):
                    return host, session
            if time.monotonic() > deadline or self.caught:
                raise SegueError(_NO_PLUGIN if host else _NO_HOST.format(self.pane.id))
            time.sleep(0.05)

    def _one_run(self, host: live.Live, session: Session) -> Record:
        is_empty = (
            host.status != "busy" and ending.of_last_turn(session.identity.transcript)[0] == "empty"
        )
        earlier = self._unfinished(session) if is_empty and not self.task else ""
        claimed = Tracked(self.home, self.hosts, session)
        claimed.apply(Claimed(session.run, session.project, "tmux", self.flags))
        unlimited = {"max_cost": None, "max_time": None, "session_timeout": 0, "until": ""}
        config = claimed.configure()._replace(**unlimited)  # type: ignore[arg-type]
        with (
            Run(self.home, self.hosts, earlier or session.run, session.project) as run,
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
                Intake(run.ledger, host.session).hand_in(f"said:{time.time()}", "task", self.task)
            wakes = is_empty and (
                self.task
                or earlier
                or (session.handoff.unread and session.handoff.began_with == "go")
            )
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

    def _unfinished(self, session: Session) -> str:
        """The run that was last watched in this pane, if it was left in the middle of its work."""
        for run in each_run(self.home, self.hosts):
            if (run.record.pane, run.record.project) == (self.place, session.project):
                return run.id if run.record.unfinished else ""
        return ""
