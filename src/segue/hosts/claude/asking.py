"""One answer from a small model, with no tools, hooks or transcript."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable

from segue.config import Config
from segue.errors import SegueError
from segue.host import Written
from segue.hosts.claude import launch, stream

_SECONDS = 60.0
_ALONE = ("--safe-mode", "--no-session-persistence", "--tools", "")
"""`--bare` would ignore a subscription."""


def ask(
    config: Config, system: str, prompt: str, project: str, cancelled: Callable[[], bool]
) -> Written:
    try:
        command = [launch.find(config.claude), *launch.STREAM, *_ALONE]
        command += ["--model", config.note_model, "--system-prompt", system]
        output = _output(command, prompt, project, cancelled)
    except (OSError, SegueError) as error:
        return Written(fault=str(error))
    events = (event for line in output.splitlines() for event in stream.parse(line))
    result = next((event for event in events if isinstance(event, stream.Result)), None)
    if result is None:
        return Written(fault="it gave no answer in time")
    if result.failed or not result.text.strip():
        return Written(cost=result.cost, fault=result.text or "its answer was empty")
    return Written(result.text.strip(), result.cost)


def _output(command: list[str], prompt: str, project: str, cancelled: Callable[[], bool]) -> bytes:
    deadline = time.monotonic() + _SECONDS
    with tempfile.TemporaryFile() as message:
        message.write(stream.prompt(prompt))
        message.seek(0)
        process = subprocess.Popen(
            command,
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
