"""The driver of `segue watch`: a session that the user started, and that stays theirs."""

import contextlib
import time
from dataclasses import replace

import psutil

from segue.config import Config
from segue.gauge import tiers
from segue.hosts.claude import live
from segue.hosts.claude.drivers.terminal import Terminal
from segue.hosts.claude.drivers.tmux import Pane
from segue.hosts.claude.transcripts import ending
from segue.memory.redaction import clean
from segue.relay import events as ev
from segue.relay.reporting import Reporter
from segue.runs.run import Run
from segue.session.effects import ToPerson
from segue.session.events import Released

_LOOK_SECONDS = 2.0


def host_in(pane: Pane) -> live.Live | None:
    """The outermost Claude Code among the pane's processes."""
    state = pane.state()
    if state is None or state.exit_status is not None:
        return None
    with contextlib.suppress(psutil.Error):
        top = psutil.Process(state.pid)
        for process in (top, *top.children(recursive=True)):
            if found := live.of_process(process.pid):
                return found
    return None


class Watcher(Terminal):
    def __init__(
        self, run: Run, config: Config, report: Reporter, pane: Pane, host: live.Live
    ) -> None:
        super().__init__(run, config, report, pane)
        self.pid = host.pid
        self._checked_at = 0.0
        self.claim(host.session)

    def catch_up(self, host: live.Live) -> None:
        """Take the session as it is found: at work, stalled, or past its threshold."""
        how, said = ending.of_last_turn(self.transcript())
        reading = self.tracked().reading()
        self.report.update(reading=reading if reading.tokens else None)
        if host.status not in ("idle", "shell"):
            self._turn = ev.Turn()
            self._events.append(ev.Busy())
        elif how not in ("empty", "ended") or reading.tier >= tiers.WARNING:
            fault: ev.Fault = "" if how == "ended" or how == "empty" else how
            self._events.append(ev.Busy())
            self._end_turn(ev.Turn(clean(said), fault))

    def fresh(self, *, go_on: bool) -> None:
        self.claim(self.session)
        super().fresh(go_on=go_on)

    def _is_written(self, turn: ev.Turn) -> bool:
        """A quick turn can be over before the transcript has the response that says its fill."""
        return bool(turn.fault) or not turn.text or ending.is_with(self.transcript(), turn.text)

    def ended(self, turn: ev.Turn) -> ev.Turn:
        """A turn that passes the threshold with its last words is followed by a handoff too."""
        return super().ended(replace(turn, warned=self.tracked().reading().tier >= tiers.WARNING))

    def close(self) -> None:
        self._save_cost()
        for effect in self.tell(Released()):
            if isinstance(effect, ToPerson):
                self.report.say(effect.text)

    def _look(self) -> None:
        super()._look()
        if (session := self.state()).mode.driver_run and session.run != self.run.id:
            if not self._events:
                self._events.append(ev.Stop("closed", f"It has taken up run {session.run}."))

    def _attended(self) -> bool:
        return True

    def _absent(self) -> None:
        """The pane may outlive its host, and be given another."""
        if time.monotonic() - self._checked_at < _LOOK_SECONDS and not self.pid:
            return
        self._checked_at, self.pid, self._turn, self._over_at = time.monotonic(), 0, None, 0.0
        self._type()
        state = self.pane.state()
        if state is None or state.exit_status is not None:
            self._events += [
                ev.Unattended(closed=True),
                ev.Stop("interrupted", "The pane has closed."),
            ]
        elif host := host_in(self.pane):
            self.pid = host.pid
