"""Repositories, and the transcripts that a host would have of sessions in them."""

import os
import re
import subprocess
import uuid
from pathlib import Path

from support.rows import Transcript

_AUTHOR = ("-c", "user.name=T", "-c", "user.email=t@example.invalid")


def git(folder, *arguments):
    subprocess.run(
        ["git", *_AUTHOR, *map(str, arguments)], cwd=folder, check=True, capture_output=True
    )


def repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", uuid.uuid4().hex)
    return folder


def session_in(folder, home=None):
    projects = Path(home or os.environ["HOME"], ".claude/projects", re.sub(r"\W", "-", str(folder)))
    projects.mkdir(parents=True, exist_ok=True)
    return Transcript(projects / f"{uuid.uuid4()}.jsonl", folder)


def holders(folder, text):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return [path for path in paths if text.lower().encode() in path.read_bytes().lower()]
