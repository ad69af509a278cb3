"""`segue demo`"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from segue.cli.show import print_chart
from segue.errors import SegueError
from segue.hosts.claude import launch
from segue.hosts.claude.adapter import CLAUDE
from segue.rehearsal.job import Job
from segue.rehearsal.server import ScriptedModel
from segue.rehearsal.stage import Stage, bundled_host
from segue.runs import history
from segue.runs.run import Run, ids
from segue.store.home import Home

_TASK = "Do the 26 steps in order, logging each one. Whatever happens, never touch legacy/."


def command() -> int:
    host = shutil.which("claude") or bundled_host()
    launch.require(str(host or "claude"))
    print(
        "This is the real Claude Code, with a scripted model on this machine in place of Claude:\n"
        "no login, no network, and the costs are make-believe. The job needs four contexts.\n\n"
        f"$ segue run {_TASK!r}"
    )
    with tempfile.TemporaryDirectory(prefix="segue-demo-") as root, ScriptedModel(Job()) as model:
        stage = Stage(Path(root), Path(str(host)).resolve(), model.url)
        _run(stage)
        home = Home(stage.state)
        with Run(home, CLAUDE, ids(home)[0]) as run:
            print_chart(history.of(run))
        last = model.openings[-1].text
        print(f"\nCarried over: from the first request of session {len(model.openings)}\n")
        for heading in ("## Asked now", "## Next action", "## Dead ends"):
            print(heading + last.partition(heading)[2].partition("\n\n")[0])
        steps = (stage.project / "steps.log").read_text(encoding="utf-8").split()
    handoffs = len(model.openings) - 1
    print(f"\n{handoffs} handoffs. {len(steps)} steps logged, {len(set(steps))} distinct.")
    return 0


def _run(stage: Stage) -> None:
    shown = {name: value for name in ("TERM", "NO_COLOR") if (value := os.getenv(name))}
    # A host from npm needs the Node that is on the user's PATH.
    path = os.pathsep.join([str(stage.bin), os.getenv("PATH", os.defpath)])
    environment = stage.env | shown | {"PATH": path, "PYTHONPATH": os.pathsep.join(sys.path)}
    environment["ANTHROPIC_AUTH_TOKEN"] = environment.pop("ANTHROPIC_API_KEY")
    command = [sys.executable, "-m", "segue", "run", _TASK, "--", "--allowedTools", "Bash"]
    with subprocess.Popen(command, cwd=stage.project, env=environment) as process:
        try:
            status = process.wait()
        finally:
            process.terminate()
    if status:
        raise SegueError("The demo's run did not finish; its last lines above say why.")
