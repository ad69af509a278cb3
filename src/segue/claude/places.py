"""Where the host keeps its settings and transcripts."""

from __future__ import annotations

import os


def config_folder() -> str:
    return os.getenv("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


def settings_files(project: str) -> list[str]:
    """The user's, the project's, the local and the managed settings. A later one wins."""
    mac = os.uname().sysname == "Darwin"
    managed = "/Library/Application Support/ClaudeCode" if mac else "/etc/claude-code"
    return [
        os.path.join(config_folder(), "settings.json"),
        os.path.join(project, ".claude", "settings.json"),
        os.path.join(project, ".claude", "settings.local.json"),
        os.path.join(managed, "managed-settings.json"),
    ]


def projects_folder() -> str:
    return os.path.join(config_folder(), "projects")


def find_transcript(session: str, expected: str = "") -> str:
    """A session's transcript, or nothing. A move to a worktree takes it to another folder."""
    if os.path.isfile(expected):
        return expected
    roots = {projects_folder()}
    if os.path.basename(above := os.path.dirname(os.path.dirname(expected))) == "projects":
        roots.add(above)
    for root in roots:
        for folder in os.listdir(root) if session and os.path.isdir(root) else ():
            if os.path.isfile(path := os.path.join(root, folder, session + ".jsonl")):
                return path
    return ""


def newest_transcript(project: str) -> str:
    slug = "".join(c if c.isascii() and c.isalnum() else "-" for c in project)
    folder = os.path.join(projects_folder(), slug)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    paths = [os.path.join(folder, n) for n in names if n.endswith(".jsonl") and n[:6] != "agent-"]
    return max(paths, key=os.path.getmtime, default="")


def subagent_transcripts(transcript: str) -> list[str]:
    folder = os.path.join(transcript.removesuffix(".jsonl"), "subagents")
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names if name.endswith(".jsonl")]


def calling_session() -> str:
    return os.getenv("CLAUDE_CODE_SESSION_ID", "")


def calling_process() -> int:
    pid = os.getenv("CLAUDE_PID", "")
    return int(pid) if pid.isdecimal() else 0


def is_unattended() -> bool:
    """Whether the calling session is `claude -p`, or one of `segue run`."""
    # Older hosts, such as 2.1.248, say only how they were started.
    by_default = "0" if os.getenv("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli" else "1"
    attended = os.getenv("CLAUDE_CODE_SESSION_ATTENDED", by_default)
    return attended == "0" or bool(os.getenv("SEGUE_NOTE_PATH"))
