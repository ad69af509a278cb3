"""What `run` and `resume` share: carrying a run on, and saying how it ended."""

import contextlib
import os
import sqlite3
import sys
from pathlib import Path
from typing import Any

from segue.cli.options import print_json
from segue.cli.progress import Progress
from segue.config import Config
from segue.display import count, duration, one_line, visible
from segue.errors import SegueError, UsageError
from segue.hosts.claude import launch, settings
from segue.hosts.claude.adapter import CLAUDE
from segue.hosts.claude.drivers.headless import Headless
from segue.hosts.claude.drivers.tty import Tty
from segue.relay import starting, supervisor
from segue.relay.events import EXIT_STATUS
from segue.runs import mentioning, searching
from segue.runs.run import Run
from segue.runs.tracking import Tracked
from segue.store import bindings
from segue.store.home import Home
from segue.upkeep import pruning


def check(home: Home, project: str, flags: dict[str, Any], claude_args: list[str]) -> Config:
    """Refuse what cannot work, before anything is stored or started."""
    launch.check_arguments(claude_args)
    tracked = Tracked.imagined(home, CLAUDE, project)
    tracked.flags = flags
    config = tracked.configure()
    if config.window and config.window < 1000:
        raise UsageError(f"The window is {config.window} tokens. Did you mean {config.window}k?")
    if (settings.merged(project) | settings.given(project, claude_args)).get("disableAllHooks"):
        raise SegueError(
            "Claude Code's settings have disableAllHooks on, and Segue needs hooks. Turn it off."
        )
    launch.require(config.claude)
    return config


def workflow_path(given: str | None) -> str:
    """A file that is no workflow is refused before anything starts."""
    if given is not None:
        from segue.workflow import file  # YAML is slow to import.

        file.read(Path(given))
    return os.path.abspath(given) if given else ""


def carry_on(run: Run, config: Config, words: str, *, json: bool) -> int:
    with starting.catching_signals() as caught:
        with Progress(sys.stderr if json else sys.stdout) as progress:
            progress.say(f"Run {run.id}")
            if os.getenv("ANTHROPIC_API_KEY"):
                progress.say(
                    "ANTHROPIC_API_KEY is set: this run uses that API key, not a subscription."
                )
            if not bindings.load(run.home, run.id):
                if line := mentioning.workflow(
                    run.record.project, config, "--workflow binds a run to it."
                ):
                    progress.say(line)
            driver = Tty if run.record.mode == "tty" else Headless
            try:
                starting.carry(driver(run, config, progress), words, caught)
            except (sqlite3.Error, OSError, SegueError) as error:
                if json:
                    _print_failure(run, error)
                raise
        searching.refresh_for(run)
        pruning.now_and_then(run.home, run.host, config, spare=run.id)
        with contextlib.suppress(OSError):
            conclude(run, json=json)
    return (
        128 + caught[0] if run.record.outcome == "interrupted" else EXIT_STATUS[run.record.outcome]
    )


def _print_failure(run: Run, error: Exception) -> None:
    """A script reads the JSON however the run ends, and the store may not give its figures."""
    summary = {"run": run.id, "sessions": run.record.counted, "cost_usd": 0.0}
    with contextlib.suppress(sqlite3.Error):
        run.be_patient(bool)
        summary = supervisor.summary(run)
    reason = f"Segue itself failed: {error}. Run `segue doctor`."
    print_json(summary | {"outcome": "failed", "result": run.record.result, "reason": reason})


def conclude(run: Run, *, json: bool) -> None:
    record, stream = run.record, sys.stderr if json else sys.stdout
    if json:
        print_json(supervisor.summary(run))
    elif record.result:
        print(f"\n{visible(record.result).strip()}\n")
    figures = f"{count(len(run.sessions), 'session')}, ${run.cost:.2f}, {duration(record.elapsed)}"
    print(f"{record.outcome}: {figures}", file=stream)
    if record.reason:
        print(one_line(record.reason, 1000), file=stream)
    if record.outcome != "done":
        allow = "".join(f" {flag.removeprefix('--')}" for flag in record.denied[:5])
        arguments = f"{run.id} --{allow}" if allow else run.id
        print(one_line(f"To go on: segue resume {arguments}"), file=stream)
