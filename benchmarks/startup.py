"""The everyday commands as whole processes, beside release 706f4d7 on a store that it can open."""

import random
import statistics
import subprocess
import sys
from pathlib import Path

from common import MB, environment, scratch, timed, transcript, verdict

RELEASE = "706f4d7"
ROUNDS = 30
SEGUE = [sys.executable, "-m", "segue"]

with scratch() as root:
    here = Path(__file__).parents[1]
    archive = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=here)
    subprocess.run(["tar", "x"], input=archive, cwd=root, check=True)
    path = str(transcript(root / "session.jsonl", MB // 100).path)
    sources = {RELEASE: root / "src", "now": here / "src"}
    commands = {
        "status": ["status", "--transcript", path],
        "recall": ["recall", "part", "--transcript", path],
        "list": ["list"],
    }
    times = {(name, when): [] for name in commands for when in sources}
    for _ in range(ROUNDS):
        for name, when in random.sample(list(times), len(times)):
            env = environment(root / when) | {"PYTHONPATH": str(sources[when])}
            times[name, when].append(timed([*SEGUE, *commands[name]], env, cwd=root))

targets = {}
for name in commands:
    before, now = (statistics.median(times[name, when]) for when in sources)
    print(f"{name}: {now:.3f} s, and {before:.3f} s at {RELEASE}: {now / before:.0%}")
    targets[f"{name}: half the time"] = now <= before / 2
verdict(targets)
