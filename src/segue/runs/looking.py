"""The session that a command looks at. What opens runs is slow to import, and is imported late."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from segue import files
from segue.errors import NoSession
from segue.runs import measure
from segue.runs.tracking import Tracked
from segue.session import events as ev
from segue.session import saved
from segue.session.state import Settings
from segue.store.home import Home
from segue.store.listing import last_active

if TYPE_CHECKING:
    from segue.config import Config
    from segue.host import Hosts
    from segue.runs.run import Run


def session(home: Home, hosts: Hosts, path: str | None = None, run: str | None = None) -> Tracked:
    """The session meant, to look at. One with no run stands for a bare transcript."""
    if path is not None:
        hosts.of_transcript(path).transcripts.require(path)
        return _bare(home, hosts, os.path.abspath(path))
    if run:
        from segue.runs import finding

        return finding.last_session_of(home, hosts, finding.run_id(home, hosts, run))
    if calling := hosts.calling_session():
        if known := _known(home, hosts, calling):
            return known
        if found := hosts.find_transcript(calling):
            return _bare(home, hosts, found)
    return _latest_here(home, hosts)


def _latest_here(home: Home, hosts: Hosts) -> Tracked:
    from segue.runs import finding

    newest = _newest_of(hosts, os.getcwd())
    try:
        latest = finding.run_id(home, hosts, None)
    except NoSession:
        latest = ""
    if latest:
        last = finding.last_session_of(home, hosts, latest)
        is_here = files.is_same_folder(last.session.project, os.getcwd())
        if not newest or (is_here and last_active(home, latest) >= os.path.getmtime(newest)):
            return last
    if not newest:
        from segue.runs import project  # Slow to import, and seldom needed.

        newest = _newest_of(hosts, project.top(os.getcwd()))
    if newest:
        return _known(home, hosts, _session_of(hosts, newest)) or _bare(home, hosts, newest)
    raise NoSession("There is no session in this folder. Start one, or give --transcript FILE.")


def _newest_of(hosts: Hosts, folder: str) -> str:
    found = filter(None, (host.transcripts.newest_of(folder) for host in hosts.each))
    return max(found, key=os.path.getmtime, default="")


def _session_of(hosts: Hosts, path: str) -> str:
    return hosts.of_transcript(path).transcripts.session_of(path)


def _known(home: Home, hosts: Hosts, name: str) -> Tracked | None:
    tracked = Tracked.load(home, hosts, name)
    if tracked.session.run:
        return tracked
    from segue.runs import finding

    return tracked if finding.find_again(tracked) else None


def _bare(home: Home, hosts: Hosts, path: str) -> Tracked:
    """What hooks have learnt of the session's window still counts."""
    known = saved.load(home, _session_of(hosts, path))
    if known is None or known.identity.transcript != path:
        return Tracked.imagined(home, hosts, os.getcwd(), path)
    return Tracked(home, hosts, saved.decode(known.id, saved.encode(known) | {"run": ""}))


def settle(tracked: Tracked, flags: dict[str, Any] | None = None) -> Config:
    """Work out the settings for a command. The session's own environment still counts."""
    own, tracked.flags = tracked.session.settings, flags or {}
    config = tracked.configure()
    if own.stamp and own.stamp[0] == measure.stamp(own.files)[0]:
        ours = tracked.session.settings
        has_other_variables = ours.stamp[1] not in ("", own.stamp[1])
        kept = {"compaction": own.compaction} if has_other_variables else own.fields()
        kept = {key: value for key, value in kept.items() if key not in tracked.flags}
        tracked.apply(ev.Configured(Settings(**ours.fields() | kept)))
    return config


def run_of(tracked: Tracked, seconds: float = float("inf")) -> Run:
    """The session's run, up to date, to be read. For a bare transcript, one in memory."""
    from segue.runs import recording  # Slow to import, and a reading does without.

    session = tracked.session
    if not session.run:
        return recording.of_transcript(tracked.home, tracked.hosts, session.identity.transcript)
    wait = min(seconds, 10.0)
    return recording.caught_up(lambda stand_in: tracked.open_run(wait, stand_in=stand_in), seconds)
