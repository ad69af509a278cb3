"""Which repository a folder belongs to, through all its subfolders and worktrees."""

import os
from pathlib import Path


def of(folder: str) -> str:
    """Its main `.git` folder. Outside git, and in a repository of the whole home, `folder`."""
    real = Path(os.path.realpath(folder))
    for top in (real, *real.parents):
        if top != real and top == Path.home().resolve():
            break
        try:
            if (top / ".git/HEAD").is_file():
                return os.path.realpath(top / ".git")
            if (top / ".git").is_file():
                own = top / os.fsdecode((top / ".git").read_bytes()).removeprefix("gitdir:").strip()
                common = own / "commondir"
                shared = os.fsdecode(common.read_bytes()).strip() if common.is_file() else ""
                return os.path.realpath(own / shared)
        except (OSError, ValueError):
            break
    return str(real)
