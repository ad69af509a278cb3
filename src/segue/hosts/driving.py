"""Which driver runs which agent, and whether that agent can run here at all."""

from collections.abc import Sequence

from segue.config import Config
from segue.hosts.claude import launch as claude
from segue.hosts.claude.drivers.headless import Headless
from segue.hosts.claude.drivers.tty import Tty
from segue.hosts.claude.setup import readiness
from segue.hosts.codex import launch as codex
from segue.hosts.codex.driver import Exec
from segue.relay.driver import Driver
from segue.relay.reporting import Reporter
from segue.runs.run import Run


def driver_for(agent: str, run: Run, config: Config, report: Reporter) -> Driver:
    if agent == "codex":
        return Exec(run, config, report)
    return (Tty if run.record.mode == "tty" else Headless)(run, config, report)


def require(
    agent: str, config: Config, project: str, arguments: Sequence[str], *, is_fallback: bool
) -> None:
    """The first agent shows a bad login at once. A fallback would show it only hours later."""
    if agent == "codex":
        codex.require(config.codex, project, arguments, needs_login=is_fallback)
    else:
        claude.check_arguments(arguments)
        readiness.require(config.claude, project, arguments, needs_login=is_fallback)
