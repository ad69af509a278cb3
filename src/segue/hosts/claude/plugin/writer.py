"""Writes the plugin out under SEGUE_HOME, with the absolute paths of this installation."""

import hashlib
import json
import os
import shlex
import sys
from pathlib import Path

import segue
from segue import files, limits

NAME = "segue"

_EVENTS = {
    "UserPromptSubmit": 10,
    "PreToolUse": 5,
    "PostToolBatch": 30,
    "Stop": 10,
    "StopFailure": 10,
    "PreCompact": 60,
    "SessionEnd": 30,
}
_SOURCE = Path(__file__).parent

# A missing script must not make the shell exit 2, which the host takes for "block this".
_RUN_IF_THERE = '[ -r "$0" ] && . "$0"; exit 0'
_RUN_OR_THEIRS = '[ -r "$0" ] && . "$0"; exec /bin/sh -c "$2"'
# When the script need not start Python:
# - until a session has been told of its note or of recall, no tool call needs a verdict;
# - the module has seen that this step is far from any bound;
# - Python has hung on the module, and a session with no supervisor must not wait at every step;
# - the module or a headless run is clearing: it sends the brief, and has made the checkpoint.
_SHORT_CUTS = """\
session={sessions}/$CLAUDE_CODE_SESSION_ID
[ "$1" = PreToolUse ] && [ -e "$session.quiet" ] && exit 0
if [ ! -e "$session.driven" ]; then
  [ "$1 ${{INSIDE_SEGUE_CALM:-no}}" = "PostToolBatch $CLAUDE_CODE_SESSION_ID" ] && exit 0
  [ -e "$session.hung" ] && case $1 in *Tool*|Stop*) exit 0; esac
fi
if [ -n "$INSIDE_SEGUE_HANDOFF" ] || [ -e "$SEGUE_RUN_FOLDER/clearing" ]; then
  case $1$2 in SessionEnd|SessionStart[2-9]) exit 0; esac
fi
"""
_HOOK_START = """\
import os, sys
sys.path += {paths!a}
try:
    from segue.hooks.main import main
except ImportError:
    if sys.argv[1:2] == ["statusline"] and sys.argv[2:]:
        os.execl("/bin/sh", "sh", "-c", sys.argv[2])
    sys.exit()
main({home!a}, sys.argv[1:])"""
_COMMAND_START = """\
import sys
sys.path += {paths!a}
from segue.cli.main import main
main()"""


def folder(home: str) -> Path:
    return Path(home, "plugin")


def command(home: str, *arguments: str) -> list[str]:
    """What the host runs for a hook, or for the status line."""
    return ["/bin/sh", "-c", _RUN_IF_THERE, str(folder(home) / "hook.sh"), *arguments]


def status_command(home: str, theirs: str) -> list[str]:
    """With Segue gone, the status line that the user had before still shows."""
    shell, flag, _, *rest = command(home, "statusline", *filter(None, [theirs]))
    return [shell, flag, _RUN_OR_THEIRS if theirs else _RUN_IF_THERE, *rest]


def skill_text(name: str) -> str:
    """A skill's instructions, without its header."""
    return (_SOURCE / "skills" / name / "SKILL.md").read_text("utf-8").split("---\n", 2)[2].strip()


def _outdated(home: str) -> dict[Path, bytes]:
    wanted = {folder(home) / name: os.fsencode(text) for name, text in contents(home).items()}
    return {p: data for p, data in wanted.items() if not p.is_file() or p.read_bytes() != data}


def is_current(home: str) -> bool:
    return not _outdated(home)


def write(home: str) -> Path:
    """Only what differs is written, since other sessions may be reading it."""
    for path, data in _outdated(home).items():
        files.make_folder(path.parent)
        files.replace(path, data, mode=0o700 if path.parent.name == "bin" else 0o600)
    return folder(home)


def contents(home: str) -> dict[str, str]:
    python = shlex.quote(sys.executable)
    sites = [path for path in sys.path if path.endswith("-packages")]
    paths = list(dict.fromkeys([str(Path(segue.__file__).parents[1]), *sites]))
    hook_start = shlex.quote(_HOOK_START.format(paths=paths, home=home))
    command_start = shlex.quote(_COMMAND_START.format(paths=paths))
    sessions = os.path.join(home, "sessions")
    setup = json.dumps({"command": command(home, "module"), "sessions": sessions})
    driver = (_SOURCE / "driver.ts").read_text(encoding="utf-8")
    launcher = f'SEGUE_HOME={shlex.quote(home)} exec {python} -I -S -c {command_start} "$@"'
    written = {
        "hook.sh": _SHORT_CUTS.format(sessions=shlex.quote(sessions))
        + f'[ -x {python} ] && exec {python} -I -S -c {hook_start} "$@"\n',
        "bin/segue": f"#!/bin/sh\n{launcher}\n",
        "hooks/hooks.json": _json({"hooks": _hooks(home), "modules": ["./driver.ts"]}),
        "hooks/driver.ts": driver.replace("{ command: [], sessions: '' }", setup),
    }
    for path in sorted(_SOURCE.glob("skills/*/SKILL.md")):
        written[str(path.relative_to(_SOURCE))] = path.read_text(encoding="utf-8")
    # The host keeps a copy of an installed plugin, and renews it only for a new version.
    content = hashlib.sha256(ascii(written).encode()).hexdigest()[:8]
    about = {"name": NAME, "description": segue.__doc__}
    manifest = about | {"version": f"{segue.__version__}-h{content}", "author": {"name": "Segue"}}
    market = about | {"owner": {"name": "Segue"}, "plugins": [about | {"source": "./"}]}
    written[".claude-plugin/plugin.json"] = _json(manifest)
    written[".claude-plugin/marketplace.json"] = _json(market)
    return written


def _hooks(home: str) -> dict[str, object]:
    def hook(timeout: int, *arguments: str) -> dict[str, object]:
        program, *rest = command(home, *arguments)
        return {"type": "command", "command": program, "args": rest, "timeout": timeout}

    hooks: dict[str, object] = {
        event: [{"hooks": [hook(timeout, event)]}] for event, timeout in _EVENTS.items()
    }
    first, *later = (hook(60, "SessionStart", str(n)) for n in range(1, limits.PARTS + 1))
    hooks["SessionStart"] = [{"hooks": [first]}, {"matcher": "compact|clear", "hooks": later}]
    return hooks


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"
