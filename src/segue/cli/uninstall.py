"""`segue uninstall`"""

from __future__ import annotations

import os
import shutil

from segue import config
from segue.actions import install
from segue.cli.options import ForProject, Json, print_json
from segue.display import visible
from segue.store import installs
from segue.store.home import Home


def command(*, project: ForProject = False, json: Json = False) -> None:
    target = install.Target(Home.locate(), os.getcwd(), project)
    host = shutil.which(config.load(target.home.root, target.folder).claude)
    removed = install.uninstall(target, host)
    if json:
        print_json({"settings": target.path, "removed": removed, "data": target.home.root})
        return
    lines = [f"Segue is {'removed from' if removed else 'not installed in'} {target.path}."]
    for other in installs.load(target.home).values():
        how = f"--project` in {other.project}" if other.project else "` alone"
        lines.append(f"It is still installed in {other.settings}: run `segue uninstall {how}.")
    print(visible("\n".join([*lines, f"Its data is kept in {target.home.root}."])))
