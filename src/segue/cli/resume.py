"""`segue resume`"""

import os
from typing import Annotated

from cyclopts import Parameter

from segue.cli import supervising
from segue.cli.options import ClaudeArgs, Json, RunName, RunOptions, Tty, Workflow
from segue.errors import SegueError
from segue.gauge import tiers
from segue.hosts.claude.adapter import CLAUDE
from segue.relay import starting
from segue.runs import finding
from segue.runs.run import Run
from segue.store import bindings
from segue.store.home import Home


def command(
    run: RunName = None,
    /,
    *,
    message: Annotated[
        str,
        Parameter(
            name=["--message", "-m"], help="Your answer, or a further request.", show_default=False
        ),
    ] = "",
    tty: Tty = False,
    workflow: Workflow = None,
    options: RunOptions | None = None,
    json: Json = False,
    claude_arg: ClaudeArgs = None,
) -> int:
    flags = (options or RunOptions()).flags()
    home, bound = Home.locate(), supervising.workflow_path(workflow)
    with Run(home, CLAUDE, finding.run_id(home, CLAUDE, run, supervised=True)) as found:
        with starting.sole_supervisor(found):
            found.reload()
            record = found.record
            if record.outcome == "done" and not message.strip():
                supervising.conclude(found, json=json)
                return 0
            if not os.path.isdir(record.project):
                raise SegueError(f"The run's folder, {record.project}, is gone. Put it back first.")
            if record.mode in ("assisted", "watch") and found.has_live_host:
                raise SegueError(
                    f"Run {found.id} is open in Claude Code. Close that session first."
                )
            record.mode = "tty" if tty or record.mode == "tty" else "headless"
            record.flags = record.flags | {"default_warning": tiers.RUN_WARNING} | flags
            record.claude_args += claude_arg or []
            if claude_arg or "permission_mode" in flags:
                record.denied = []
            config = supervising.check(home, record.project, record.flags, record.claude_args)
            if bound:
                bindings.save(home, found.id, bound)
            return supervising.carry_on(found, config, message.strip(), json=json)
