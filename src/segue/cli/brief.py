"""`segue brief`"""

import sys
from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from segue.cli.options import Json, RunName, Transcript, Window, print_json
from segue.display import one_line
from segue.operations import reading


def command(
    *,
    budget: Annotated[str | None, Parameter(help="The most characters.", metavar="CHARS")] = None,
    transcript: Transcript = None,
    run: RunName = None,
    window: Window = None,
    write_note: Annotated[
        bool, Parameter(help="If there is no fresh note, have a small model write one.")
    ] = False,
    json: Json = False,
) -> None:
    brief = reading.brief(transcript, run, budget, window, write_note=write_note)
    if json:
        print_json(asdict(brief))
    else:
        print(brief.text)
    for warning in brief.warnings:
        print(f"segue: {one_line(warning)}", file=sys.stderr)
