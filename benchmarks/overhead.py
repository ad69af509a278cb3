"""What the installed plugin adds to each step of a 50-step job, on the real host."""

import itertools
import statistics
import time

from common import RELEASE, released_source, scratch, verdict
from support.rig import TASK, Rig

from segue.rehearsal.job import Job

STEPS, ROUNDS = 50, 9


def seconds(installed):
    """In all, and for a step. `installed` is "", "now" or the release."""
    with scratch() as root, Rig(root / "stage", Job(steps=STEPS, growth=1500)) as rig:
        if installed == RELEASE:
            rig.env["PYTHONPATH"] = str(released_source(root))
        if installed:
            assert rig.segue("install").status == 0
        start = time.perf_counter()
        rig.claude("-p", TASK, "--allowedTools", "Bash")
        taken = time.perf_counter() - start
        assert (len(rig.steps), rig.errors) == (STEPS, "")
        work = rig.model.work
        return taken, statistics.median(b.at - a.at for a, b in itertools.pairwise(work))


def added(installed):
    """Milliseconds a step: with a session's start and exit shared out, and without."""
    in_all = statistics.median(one[installed][0] - one[""][0] for one in rounds)
    a_step = statistics.median(one[installed][1] - one[""][1] for one in rounds)
    return in_all * 1000 / STEPS, a_step * 1000


rounds = [{which: seconds(which) for which in ("", "now", RELEASE)} for _ in range(ROUNDS)]
print(f"A step takes {statistics.median(one[''][1] for one in rounds) * 1000:.0f} ms, n={ROUNDS}")
for which in ("now", RELEASE):
    shared_out, a_step = added(which)
    print(f"{which}: the plugin adds {a_step:.1f} ms, or {shared_out:.0f} ms with start and exit")
verdict({"under 10 ms a step": added("now")[1] < 10})
