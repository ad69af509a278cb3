"""All the hosts. Codex is imported only when it is asked for, since hooks start this too."""

from __future__ import annotations

import os

from segue.hosts.claude.adapter import CLAUDE
from segue.values import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from segue.host import Host, Hosts
    from segue.memory.facts import Does


class Every:
    @property
    def each(self) -> Sequence[Host]:
        return CLAUDE, self.named("codex")

    @property
    def tools(self) -> Mapping[str, Does]:
        return {name: does for host in self.each for name, does in host.tools.items()}

    def named(self, agent: str) -> Host:
        if agent != "codex":
            return CLAUDE
        from segue.hosts.codex.adapter import CODEX

        return CODEX

    def of_transcript(self, path: str) -> Host:
        from segue.hosts.codex import places

        return self.named("codex" if places.is_rollout(path) else "")

    def find_transcript(self, session: str, expected: str = "") -> str:
        """A thread of Codex's that is reverted goes on in another file."""
        if os.path.basename(expected).startswith("rollout-"):
            return self.named("codex").find_transcript(session, expected)
        return CLAUDE.find_transcript(session, expected)

    def calling_session(self) -> str:
        return next(filter(None, (host.calling_session() for host in self.each)), "")

    def environment(self, **more: str) -> dict[str, str]:
        from segue.hosts.claude import launch

        return launch.environment(**more)

    def skill_text(self, name: str) -> str:
        from segue.hosts.claude.plugin import writer

        return writer.skill_text(name)


HOSTS: Hosts = Every()
