"""`segue run`"""

import os
import sys
from typing import Annotated

from cyclopts import Parameter

from segue import files, limits
from segue.cli import supervising
from segue.cli.options import ClaudeArgs, Json, RunOptions, Tty, Workflow
from segue.errors import UsageError
from segue.gauge import tiers
from segue.hosts.claude.adapter import CLAUDE
from segue.hosts.claude.drivers import tmux
from segue.memory.redaction import clean
from segue.relay import starting
from segue.relay.events import EXIT_STATUS
from segue.runs import finding
from segue.runs.run import Run, named_id
from segue.store import bindings
from segue.store.home import Home, new_run_id


def command(
    task: Annotated[
        str | None,
        Parameter(
            help="The task, or - for stdin. Arguments after -- go to claude.",
            allow_leading_hyphen=True,
        ),
    ] = None,
    /,
    *,
    file: Annotated[
        str | None,
        Parameter(name=["--file", "-f"], help="Read the task from a file.", metavar="FILE"),
    ] = None,
    name: Annotated[
        str,
        Parameter(
            help="With a name, the same command in the same folder resumes.", show_default=False
        ),
    ] = "",
    tty: Tty = False,
    workflow: Workflow = None,
    options: RunOptions | None = None,
    json: Json = False,
    claude_arg: ClaudeArgs = None,
) -> int:
    flags = {"default_warning": tiers.RUN_WARNING} | (options or RunOptions()).flags()
    words = _task(task, file)
    bound = supervising.workflow_path(workflow)
    if tty:
        tmux.require()
    home, project = Home.locate(), os.getcwd()
    config = supervising.check(home, project, flags, claude_arg or [])
    with Run(home, CLAUDE, named_id(project, name) if name else new_run_id(), project) as run:
        with starting.sole_supervisor(run):
            run.reload()
            earlier = run.ledger.task
            if earlier and earlier.text != clean(words.strip()):
                raise UsageError(
                    f"The run named {name!r} has another task. Use a new --name, or add to this "
                    "one with `segue resume --message`."
                )
            # Only `segue resume` shows that a person has decided; a scheduler repeats this command.
            outcome, escalation = (
                run.record.outcome,
                finding.last_session(run).session.handoff.escalation,
            )
            if outcome == "done" or (outcome == "needs_person" and escalation):
                supervising.conclude(run, json=json)
                return EXIT_STATUS[run.record.outcome]
            if bound:
                bindings.save(home, run.id, bound)
            if dropped := sorted(run.record.flags.keys() - flags.keys()):
                print(
                    f"segue: going on without {', '.join(dropped)}, which this command does not "
                    "set. `segue resume` keeps a run's settings.",
                    file=sys.stderr,
                )
            run.record.name, run.record.mode = name, "tty" if tty else "headless"
            run.record.flags, run.record.claude_args = flags, claude_arg or []
            return supervising.carry_on(run, config, "" if earlier else words, json=json)


def _task(task: str | None, file: str | None) -> str:
    if task is not None and file is not None:
        raise UsageError("There is both a task and --file. Give one of them.")
    if task and task.startswith("-") and task != "-" and len(task.split()) == 1:
        raise UsageError(
            f"Unknown option {task!r}. See `segue run --help`; options for claude go after --."
        )
    if file is not None and file != "-":
        if not os.path.exists(file) or os.path.isdir(file):
            raise UsageError(f"There is no task file at {file}. Check the path.")
        text = files.read_text(file, limits.TASK_BYTES).replace("\r\n", "\n")
    elif "-" in (task, file) or (task is None and sys.stdin and not sys.stdin.isatty()):
        data = sys.stdin.buffer.read(limits.TASK_BYTES + 1)
        text = files.decode(data, limits.TASK_BYTES, "The task on stdin").replace("\r\n", "\n")
    else:
        text = task or ""
    if not text.strip():
        raise UsageError("The task is empty. Give it as an argument, with --file, or on stdin.")
    return text
