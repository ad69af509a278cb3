"""The characters that each section takes in the briefs of a folder's ten longest transcripts.

python benchmarks/sections.py FOLDER
"""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from common import environment, scratch

paths = sorted(Path(sys.argv[1]).resolve().rglob("*.jsonl"), key=lambda path: -path.stat().st_size)
sizes = Counter()
with scratch() as root:
    for path in paths[:10]:
        command = [sys.executable, "-m", "segue", "brief", "--transcript", path]
        brief = subprocess.check_output(command, env=environment(root), cwd=root, text=True)
        name, fence = "Guide", ""
        for line in brief.splitlines():
            if re.fullmatch("`{3,}", line) and len(line) >= len(fence):
                fence = "" if fence else line
            elif not fence and line.startswith("## "):
                name = re.split("[,:]", line[3:])[0]
            is_reply = name == "Earlier requests" and line.startswith(">") and not fence
            sizes["· the model's replies among them" if is_reply else name] += len(line) + 1
for name, size in sizes.most_common():
    print(f"{name:56}{size:8,}{size / sizes.total():6.0%}")
print(f"{'All':56}{sizes.total():8,}")
