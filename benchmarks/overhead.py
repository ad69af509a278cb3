"""What the installed plugin adds to each step of a 50-step job, on the real host."""

import statistics
import time

from common import scratch, verdict
from support.rig import TASK, Rig

from segue.rehearsal.job import Job

STEPS, ROUNDS = 50, 9


def seconds(*, installed):
    with scratch() as root, Rig(root / "stage", Job(steps=STEPS, growth=1500)) as rig:
        if installed:
            assert rig.segue("install").status == 0
        start = time.perf_counter()
        rig.claude("-p", TASK, "--allowedTools", "Bash")
        taken = time.perf_counter() - start
        assert (len(rig.steps), rig.errors) == (STEPS, "")
        return taken


rounds = [(seconds(installed=False), seconds(installed=True)) for _ in range(ROUNDS)]
plain, installed = map(statistics.median, zip(*rounds, strict=True))
added = statistics.median(b - a for a, b in rounds) / STEPS * 1000
print(f"plain {plain:.2f} s, installed {installed:.2f} s: {added:.0f} ms a step, n={ROUNDS}")
verdict({"at most 50 ms a step, start and exit included": added <= 50})
