"""What the installed plugin adds to each step of a 50-step job, on the real host."""

import itertools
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
        work = rig.model.work
        return taken, statistics.median(b.at - a.at for a, b in itertools.pairwise(work))


rounds = [(seconds(installed=False), seconds(installed=True)) for _ in range(ROUNDS)]
in_all, a_step = (statistics.median(b[i] - a[i] for a, b in rounds) * 1000 for i in (0, 1))
plain = statistics.median(a[1] for a, _ in rounds) * 1000
print(f"A step takes {plain:.0f} ms, and the plugin adds {a_step:.0f} ms, n={ROUNDS}")
print(f"With a session's start and exit shared out among them, it adds {in_all / STEPS:.0f} ms")
verdict({"under 10 ms a step": a_step < 10})
