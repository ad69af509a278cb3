"""`segue doctor`"""

from __future__ import annotations

import os
from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from segue.actions.doctor import Doctor
from segue.cli.options import Json, print_json
from segue.display import one_line
from segue.store.home import Home


def command(
    *,
    repair: Annotated[bool, Parameter(help="Mend whatever is damaged in the store.")] = False,
    json: Json = False,
) -> int:
    doctor = Doctor(Home.locate(), os.getcwd(), repairs=repair)
    findings = doctor.examine()
    healthy = all(found.state != "problem" for found in findings)
    if json:
        commands = {
            "hook_command": doctor.hook_command,
            "statusline_command": doctor.status_command,
        }
        print_json({"ok": healthy, "checks": [asdict(found) for found in findings]} | commands)
    for found in () if json else findings:
        print(f"{found.state:8}{found.name:13}{one_line(found.detail)}")
        if found.fix:
            print(f"{'':21}{one_line(found.fix)}")
    return 0 if healthy else 1
