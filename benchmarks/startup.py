"""The everyday commands as whole processes, beside release 706f4d7 on a store that it can open."""

import random
import shutil
import statistics
import sys
from pathlib import Path

from common import MB, RELEASE, environment, released_source, scratch, timed, transcript, verdict

ROUNDS = 30
SEGUE = [sys.executable, "-m", "segue"]

with scratch() as root:
    here = Path(__file__).parents[1]
    path = str(transcript(root / "session.jsonl", MB // 100).path)
    sources = {RELEASE: released_source(root), "now": here / "src"}
    for when in sources:
        shutil.copytree(here / "tests/stores/format-1", root / when / "state")
    commands = {
        "status of a transcript": ["status", "--transcript", path],
        "status of a run": ["status", "--run", "steps"],
        "recall in a transcript": ["recall", "part", "--transcript", path],
        "recall in a run": ["recall", "step", "--run", "steps"],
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
