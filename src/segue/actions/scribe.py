"""The compression agent: a small model that writes the note when the working model did not."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass

from segue import texts
from segue.actions import briefing, notes, recording
from segue.claude import launch, stream
from segue.config import Config
from segue.errors import SegueError
from segue.memory import brief, digest, note, sections
from segue.memory.ledger import Ledger
from segue.store.runs import Run

SECONDS = 60.0
_ACTIVITY_CHARS = 50_000


@dataclass(frozen=True)
class Written:
    text: str = ""
    cost: float = 0.0
    fault: str = ""


def is_needed(ledger: Ledger, config: Config) -> bool:
    """Whether work has been done that no note covers."""
    newest = ledger.newest("note")
    later = "kind = 'tool' AND state != 'not run' AND at > ?"
    wanted = config.note_model.lower() not in ("", "off", "none")
    return wanted and ledger.first(later, newest.at if newest else -1) is not None


def add_note(run: Run, config: Config, cancelled: Callable[[], bool] = bool) -> Written:
    written = write(Ledger(run.db), run.record.project, config, cancelled)
    run.add_note_cost(written.cost)
    if written.text:
        notes.add(run.folder, written.text)
        recording.catch_up(run)
    return written


def write(
    ledger: Ledger, project: str, config: Config, cancelled: Callable[[], bool] = bool
) -> Written:
    steps = "\n".join(sections.step(entry, 700) for entry in digest.recent(ledger, 400, 400))
    activity = (
        steps[-_ACTIVITY_CHARS:].partition("\n")[2] if len(steps) > _ACTIVITY_CHARS else steps
    )
    record = briefing.compose(ledger, project, config, brief.MOST_CHARS)
    prompt = f"{record}\n\n# Latest activity\n{activity}\n\n{texts.WRITE_NOTE_NOW}"
    try:
        output = _ask(launch.find(config.claude), config.note_model, prompt, project, cancelled)
    except (OSError, SegueError) as error:
        return Written(fault=str(error))
    events = (event for line in output.splitlines() for event in stream.parse(line))
    result = next((event for event in events if isinstance(event, stream.Result)), None)
    if result is None:
        return Written(fault="it gave no answer in time")
    if result.failed or not result.text.strip():
        return Written(cost=result.cost, fault=result.text or "its answer was empty")
    # Whether the work is finished is not for an onlooker to say.
    text = f"{note.byline(config.note_model)}{result.text.strip()}\nStatus: continue"
    return Written(text, result.cost)


def _ask(host: str, model: str, prompt: str, project: str, cancelled: Callable[[], bool]) -> bytes:
    deadline = time.monotonic() + SECONDS
    with tempfile.TemporaryFile() as message:
        message.write(stream.prompt(prompt))
        message.seek(0)
        process = subprocess.Popen(
            launch.plain_model(host, model, texts.WRITE_NOTE),
            cwd=project if os.path.isdir(project) else None,
            env=launch.environment(CLAUDE_CODE_MAX_RETRIES="1"),
            stdin=message,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    with process:
        try:
            while time.monotonic() < deadline and not cancelled():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    return process.communicate(timeout=0.2)[0]
            return b""
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
