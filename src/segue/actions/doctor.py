"""Runs what was installed, and says what is wrong and how to mend it."""

from __future__ import annotations

import json
import shlex
import subprocess
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from segue import config, files
from segue.actions import finding, install, measure, repair, settings_file, tidying
from segue.claude import edge, launch, places, plugins, settings
from segue.display import count, tokens
from segue.errors import SegueError
from segue.gauge import window
from segue.plugin import writer
from segue.store import cards, installs, runs
from segue.store.cards import Card
from segue.store.home import Home

_RECENT_SECONDS = 86_400
_INSTALL = "Run `segue install`."
_REPAIR = "`segue doctor --repair` mends that."


@dataclass(frozen=True)
class Finding:
    name: str
    state: str
    """`ok`, `note` or `problem`."""
    detail: str
    fix: str = ""


class Doctor:
    def __init__(self, home: Home, project: str, *, repairs: bool = False) -> None:
        self.home, self.project, self.repairs = home, project, repairs
        self.layers = {path: settings.read(path) for path in places.settings_files(project)}
        enabled = [
            edge.table(s.get("enabledPlugins")).get(install.PLUGIN) for s in self.layers.values()
        ]
        self.installed = next((on for on in reversed(enabled) if on is not None), False) is True
        self.hook_command = writer.command(home.root, "PostToolBatch")
        entries = [layer.get("statusLine") for layer in self.layers.values()]
        ours = [e["command"] for e in entries if e and install.chained(e) is not None]
        self.status_command = (
            shlex.split(ours[-1]) if ours else writer.status_command(home.root, "")
        )

    def examine(self) -> list[Finding]:
        found: list[Finding] = []
        checks = {
            "config": self._config,
            "store": self._store,
            "claude": self._host,
            "settings": self._settings,
            "plugin": self._plugin,
            "status line": self._status_line,
            "module": self._module,
            "window": self._window,
            "errors": self._errors,
            "hooks": self._probe,
        }
        for name, check in checks.items():
            try:
                found += [Finding(name, *result) for result in check()]
            except (SegueError, OSError) as error:
                found.append(Finding(name, "problem", str(error)))
        return found

    def _config(self) -> Iterator[tuple[str, ...]]:
        finding.settle(self.home, Card("", {"project": self.project}))
        paths = [*config.user_files(self.home.root), *config.project_files(self.project)]
        yield "ok", ", ".join(str(path) for path in paths if path.is_file()) or "the defaults"

    def _store(self) -> Iterator[tuple[str, ...]]:
        faults = list(self._folders())
        try:
            self.home.prepare()
            for folder in ("sessions", "runs"):
                probe = Path(self.home.path(folder, f"probe-{uuid.uuid4().hex}"))
                files.replace(probe, bytes(1 << 16))
                probe.unlink()
        except OSError as error:
            detail = f"{self.home.root} cannot be written: {error.strerror}."
            fix = "`segue doctor --repair` makes it writable, and `segue prune` frees space."
            yield "problem", detail, fix
            return
        names = set(runs.ids(self.home)) | repair.without_database(self.home)
        own: dict[str, list[Card]] = {name: [] for name in names}
        for card in cards.of_runs(self.home, names):
            own[card.run].append(card)
        faults += [fault for name in sorted(names) for fault in self._database(name, own[name])]
        faults += self._cards()
        log = Path(self.home.path("errors.log"))
        if self.repairs and faults and log.exists() and all(f[0] == "note" for f in faults):
            log.replace(f"{log}.1")  # Its errors came from what is now mended.
        yield from faults or [("ok", f"{count(len(names), 'run')} in {self.home.root}")]

    def _folders(self) -> Iterator[tuple[str, ...]]:
        if read_only := repair.read_only(self.home):
            if self.repairs:
                for path in read_only:
                    path.chmod(path.stat().st_mode | 0o200)
                yield "note", f"{count(len(read_only), 'read-only path')} can be written again."
            else:
                yield "problem", f"{read_only[0]} is read-only.", _REPAIR

    def _cards(self) -> Iterator[tuple[str, ...]]:
        if lost := repair.lost_cards(self.home):
            what = f"The state of {count(len(lost), 'session')} in {self.home.path('sessions')}"
            if self.repairs:
                repair.replace_cards(self.home, lost)
                yield "note", f"{what} is rebuilt."
            else:
                yield "problem", f"{what} is missing or damaged.", _REPAIR

    def _database(self, run: str, own: list[Card]) -> Iterator[tuple[str, ...]]:
        try:
            gaps = repair.examine(self.home, run, own)
        except repair.Damaged as error:
            if self.repairs:
                kept = repair.rebuild(self.home, run, own)
                yield "note", f"Run {run} is rebuilt. The damaged file is kept as {kept}"
            else:
                yield "problem", str(error), "`segue doctor --repair` rebuilds it."
        except repair.Locked as error:
            yield "problem", str(error), "End that process, which `lsof` names. Nothing is lost."
        except SegueError as error:
            yield "problem", str(error)
        else:
            if gaps:
                is_recent = time.time() - runs.last_active(self.home, run) < _RECENT_SECONDS
                detail = f"Run {run} lacks {'; '.join(gaps)}."
                fix = "Tell its session again what matters of that, or put the transcript back."
                yield "problem" if is_recent else "note", detail, fix

    def _host(self) -> Iterator[tuple[str, ...]]:
        program = config.load(self.home.root, self.project).claude
        host = launch.require(program)
        oldest = launch.dotted(launch.OLDEST)
        yield (
            "ok",
            f"{launch.dotted(launch.version(host))} at {host} (Segue needs {oldest} or newer)",
        )

    def _settings(self) -> Iterator[tuple[str, ...]]:
        for path, layer in self.layers.items():
            settings_file.read(Path(path))
            for key in ("disableAllHooks", "allowManagedHooksOnly"):
                if layer.get(key) and settings.merged(self.project).get(key):
                    yield "problem", f"Hooks are disabled by {key} in {path}.", "Remove that key."

    def _plugin(self) -> Iterator[tuple[str, ...]]:
        if not self.installed:
            self.home.prepare()
            writer.write(self.home.root)
            yield "note", "Not installed. `segue run` works without it.", _INSTALL
        elif not writer.is_current(self.home.root):
            yield "problem", "The plugin is missing, or another Segue wrote it.", _INSTALL
        else:
            yield "ok", f"installed from {writer.folder(self.home.root)}"

    def _status_line(self) -> Iterator[tuple[str, ...]]:
        shown = [
            (p, layer["statusLine"]) for p, layer in self.layers.items() if layer.get("statusLine")
        ]
        ours = [install.chained(entry) is not None for _, entry in shown]
        if any(ours) and not ours[-1]:
            fix = "Run `segue install --project` here to show both."
            yield "problem", f"It is masked by the status line in {shown[-1][0]}.", fix
        elif any(ours):
            yield "ok", f"set in {shown[-1][0]}"
        elif self.installed:
            yield "problem", "Segue's status line is not set.", _INSTALL

    def _module(self) -> Iterator[tuple[str, ...]]:
        sessions = Path(self.home.path("sessions"))
        faults = sorted(
            (p.stat().st_mtime, p) for e in ("fault", "hung") for p in sessions.glob(f"*.{e}")
        )
        if faults and time.time() - faults[-1][0] < _RECENT_SECONDS:
            latest = faults[-1][1]
            detail = f"It gave up in a session: {latest.read_text('utf-8', 'replace')[:300]}"
            yield "problem", detail, f"Mend any error below, then delete {latest}."
        record = installs.covering(self.home, self.project, places.config_folder())
        if record and record.auto:
            host = launch.find(config.load(self.home.root, self.project).claude)
            if obstacle := plugins.why_no_modules(host, str(sessions)):
                yield (
                    "problem",
                    f"Automatic mode cannot work: {obstacle}",
                    "Sessions use assisted mode.",
                )
            else:
                yield "ok", "automatic mode is on, and Claude Code loads modules"

    def _window(self) -> Iterator[tuple[str, ...]]:
        try:
            card = finding.session(self.home)
        except finding.NoSession:
            card = Card("", {"project": self.project})
        finding.settle(self.home, card)
        size = measure.now(card).window
        detail = (
            f"{tokens(size.size)} ({window.SOURCES[size.source]}), ceiling {tokens(size.ceiling)}"
        )
        if size.source in ("assumed", "disproved"):
            yield (
                "note",
                detail,
                "A session with the plugin learns it; or set `window` in the config.",
            )
        else:
            yield "ok", detail

    def _errors(self) -> Iterator[tuple[str, ...]]:
        log = Path(self.home.path("errors.log"))
        since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - _RECENT_SECONDS))
        lines = log.read_text("utf-8", "replace").splitlines() if log.is_file() else []
        if recent := [line for line in lines if line[:1].isdecimal() and line >= since]:
            detail = f"{count(len(recent), 'error')} in the last day. The latest: {recent[-1]}"
            yield "problem", detail, f"Mend its cause, then delete {log}."
        else:
            yield "ok", "none in the last day"

    def _probe(self) -> Iterator[tuple[str, ...]]:
        """Show both commands a session that is full, and see what they say."""
        session = f"doctor-{uuid.uuid4().hex}"
        transcript = Path(self.home.path("sessions", session + ".jsonl"))
        usage = {"input_tokens": 10**9}
        given = {"session_id": session, "transcript_path": str(transcript), "cwd": self.project}
        self.home.prepare()
        if repair.read_only(self.home):
            return  # They would fail for a cause that has been named.
        try:
            transcript.write_text(json.dumps({"type": "assistant", "message": {"usage": usage}}))
            shown = _run(self.status_command[:5], given)
            answer = _run(self.hook_command, given | {"hook_event_name": "PostToolBatch"})
        finally:
            if card := cards.load(self.home, session):
                tidying.remove(self.home, {card.run})
            transcript.unlink(missing_ok=True)
        if "Segue:" in answer and "%" in shown:
            yield "ok", "the hook and the status line both answer"
        else:
            yield "problem", "The hook or the status line gave no answer.", _INSTALL


def _run(command: list[str], given: dict[str, str]) -> str:
    try:
        done = subprocess.run(
            command,
            input=json.dumps(given).encode(),
            env=launch.environment(),
            capture_output=True,
            timeout=5,
        )
    except subprocess.TimeoutExpired:
        return ""
    return done.stdout.decode("utf-8", "replace")
