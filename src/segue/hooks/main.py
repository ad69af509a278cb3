"""The entry point of every hook. Whatever goes wrong, it logs that and exits 0."""

from __future__ import annotations

import os

from segue.claude import hookio
from segue.store.home import Home, is_name


def main(root: str, arguments: list[str]) -> None:
    home = Home(root)
    try:
        output = respond(home, arguments)
        while output:
            output = output[os.write(1, output) :]
    except BaseException as error:
        home.log_error(" ".join(arguments[:1]) or "hook", error)
    finally:
        # Everything is written by now, and the interpreter's own shutdown costs milliseconds.
        os._exit(0)


def respond(home: Home, arguments: list[str]) -> bytes:
    if arguments[:1] == ["statusline"]:
        from segue.hooks import statusline

        return statusline.respond(home, "".join(arguments[1:2]))
    if arguments[:1] == ["module"]:
        from segue.hooks import module

        return module.respond(home)
    raw, _ = hookio.read_object()
    return answer(home, hookio.HookInput(raw), arguments)


def answer(home: Home, hook: hookio.HookInput, arguments: list[str]) -> bytes:
    hook.event = hook.event or "".join(arguments[:1])
    if hook.in_subagent or not is_name(hook.session):
        return b""
    if hook.event in ("SessionStart", "SessionEnd", "PreCompact"):
        from segue.hooks import contexts

        part = "".join(arguments[1:2])
        found = contexts.handle(home, hook, int(part) if part.isdecimal() else 1)
    else:
        from segue.hooks import turns

        found = turns.handle(home, hook)
    return found.encode(hook.event)
