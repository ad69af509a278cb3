"""The time and memory of `segue brief --transcript`, as whole processes, by size."""

import statistics
import sys

from common import MB, environment, peak_megabytes, scratch, timed, transcript, verdict
from support.rows import Transcript

seconds, memory = {}, {}
with scratch() as root:
    for size in (4, 40, 400):
        path = transcript(root / "session.jsonl", size * MB).path
        command = [sys.executable, "-m", "segue", "brief", "--transcript", str(path)]
        memory[size] = peak_megabytes(command, environment(root), cwd=root)
        times = [timed(command, environment(root), cwd=root) for _ in range(21 if size == 4 else 1)]
        seconds[size] = statistics.median(times)
        print(f"{size:4} MB: {seconds[size]:6.2f} s, {memory[size]:4.0f} MB of memory")
    made = Transcript(root / "paste.jsonl", root)
    made.user("".join(f"row {number}\n" for number in range(500_000))).reply("I have read it.")
    command = [sys.executable, "-m", "segue", "brief", "--transcript", str(made.path)]
    paste = statistics.median(timed(command, environment(root), cwd=root) for _ in range(5))
    print(f"A paste of 500,000 lines: {paste:.2f} s")
verdict(
    {
        "4 MB in under 0.5 s": seconds[4] < 0.5,
        "the paste in under 2 s": paste < 2,
        "time grows no faster than size": all(seconds[n] <= seconds[4] * n / 4 for n in seconds),
        "memory under 200 MB": max(memory.values()) < 200,
    }
)
