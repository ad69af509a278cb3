"""A `segue` command in a fork of this process, which has imported it already.

Most of a command's own time is its imports, and the tests run many hundreds.
"""

import contextlib
import functools
import importlib
import multiprocessing
import os
import pkgutil
import sys
import tempfile
import time

import segue
from segue.cli.main import main


def run(arguments, *, env, cwd, stdin, seconds):
    """Returns its exit status, its output and its errors."""
    _import_everything()
    with contextlib.ExitStack() as stack:
        streams = [stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3)]
        streams[0].write(stdin)
        streams[0].seek(0)
        given = (arguments, env, cwd, streams)
        child = multiprocessing.get_context("fork").Process(target=_become, args=given)
        child.start()
        stack.callback(child.kill)
        child.join(seconds)
        assert child.exitcode is not None, f"gave up on {arguments}"
        for stream in streams:
            stream.seek(0)
        return child.exitcode, streams[1].read(), streams[2].read()


@functools.cache
def _import_everything():
    for module in pkgutil.walk_packages(segue.__path__, "segue."):
        if module.name != "segue.__main__":
            importlib.import_module(module.name)


def _become(arguments, env, cwd, streams):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    time.tzset()
    tempfile.tempdir = None
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
    sys.stdin, sys.stdout, sys.stderr = (os.fdopen(n, mode) for n, mode in enumerate("rww"))
    sys.argv = ["segue", *map(str, arguments)]
    main()
