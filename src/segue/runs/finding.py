"""Which session or run a command, or a session that has lost its state, means."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from segue import files
from segue.config import Config
from segue.errors import SegueError
from segue.host import Hosts
from segue.runs import measure, scope
from segue.runs.run import STORE_FAULTS, Run, each_run, ids, last_active, named_id
from segue.runs.tracking import Tracked
from segue.session import events as ev
from segue.session import saved
from segue.session.state import Session, Settings
from segue.store import signals
from segue.store.home import Home


class NoSession(SegueError):
    pass


def run_id(home: Home, hosts: Hosts, wanted: str | None, *, supervised: bool = False) -> str:
    """By id, name or the start of an id; by default the calling session's, or this folder's."""
    here, known = os.getcwd(), ids(home)
    if wanted:
        exact = [name for name in (wanted, named_id(here, wanted)) if name in known]
        if exact:
            return exact[0]
        named = {r.id: r.belongs_to(here) for r in each_run(home, hosts) if r.record.name == wanted}
        found = [name for name in named if named[name]] or list(named)
        found = found or [name for name in known if name.startswith(wanted)]
        if len(found) == 1:
            return found[0]
        problem = f"Several runs match {wanted!r}" if found else f"There is no run {wanted!r}"
        raise SegueError(f"{problem}. `segue list` shows their ids.")
    calling = saved.load(home, hosts.calling_session())
    if calling and calling.run in known and not supervised:
        return calling.run
    for name in runs_near(home, hosts, here, supervised=supervised):
        return name
    kind = "supervised run" if supervised else "run"
    fix = "Name one of those in `segue list`." if known else 'Start one with `segue run "task"`.'
    raise NoSession(f"There is no {kind} in this folder. {fix}")


def runs_near(home: Home, hosts: Hosts, folder: str, *, supervised: bool = False) -> Iterator[str]:
    """The folder's own runs and then the rest of its repository's, each the latest first."""
    others = []
    for name in scope.runs_of(home, hosts, scope.of(home, hosts, folder).top):
        with Run(home, hosts, name, wait=1.0) as run:
            record = run.record
        if supervised and record.mode == "assisted":
            continue
        if files.is_same_folder(record.project, folder):
            yield name
        else:
            others.append(name)
    yield from others


def are_of_project(home: Home, hosts: Hosts, named: list[str], project: str) -> bool:
    """A name is looked up from the shell's folder, so every run that it could mean must be."""
    meant = [
        run.belongs_to(project)
        for run in each_run(home, hosts)
        if any(run.id.startswith(name) or run.record.name == name for name in named)
    ]
    return bool(meant) and all(meant)


def session(home: Home, hosts: Hosts, path: str | None = None, run: str | None = None) -> Tracked:
    """The session meant, to look at. One with no run stands for a bare transcript."""
    if path is not None:
        hosts.of_transcript(path).transcripts.require(path)
        return _bare(home, hosts, os.path.abspath(path))
    if run:
        return _last_of(home, hosts, run_id(home, hosts, run))
    if calling := hosts.calling_session():
        if known := _known(home, hosts, calling):
            return known
        if found := hosts.find_transcript(calling):
            return _bare(home, hosts, found)
    newest = _newest_of(hosts, os.getcwd())
    try:
        latest = run_id(home, hosts, None)
    except NoSession:
        latest = ""
    if latest:
        last = _last_of(home, hosts, latest)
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
    return tracked if tracked.session.run or find_again(tracked) else None


def find_again(tracked: Tracked) -> bool:
    """Give a session whose state is lost its run back, if any run knows of it."""
    home, name = tracked.home, tracked.session.id
    others = {
        m.run for m in scope.members(home, tracked.hosts) if m.sessions and name not in m.sessions
    }
    for candidate in (run for run in ids(home) if run not in others):
        found = ev.Assigned(candidate, "", prompted=True)
        try:
            with Run(home, tracked.hosts, candidate, wait=0.2) as run:
                known = {one.id: one.transcript for one in run.sessions}
                found.project = run.record.project
                if run.is_supervised_now:
                    found.driver = "run" if run.record.mode == "headless" else "tmux"
                    found.flags = run.record.flags
        except STORE_FAULTS:
            known = {}
        known = known or {news.session: "" for news in signals.Reader(home, candidate).news()}
        if name in known:
            found.transcript, found.agent = (
                known[name],
                tracked.hosts.of_transcript(known[name]).name,
            )
            tracked.apply(found)
            return True
    return False


def _bare(home: Home, hosts: Hosts, path: str) -> Tracked:
    """What hooks have learnt of the session's window still counts."""
    known = saved.load(home, _session_of(hosts, path))
    if known is None or known.identity.transcript != path:
        return Tracked.imagined(home, hosts, os.getcwd(), path)
    return Tracked(home, hosts, saved.decode(known.id, saved.encode(known) | {"run": ""}))


def _last_of(home: Home, hosts: Hosts, name: str) -> Tracked:
    with Run(home, hosts, name) as run:
        return last_session(run)


def last_session(run: Run) -> Tracked:
    """As it stands in this run, although it may since have gone on to another."""
    last = next(reversed(run.sessions), None)
    known = (last and saved.load(run.home, last.id)) or Session.new(last.id if last else "")
    stored = {"transcript": last.transcript if last else ""} | saved.encode(known)
    stored |= {"agent": run.host.name, "run": run.id, "project": run.record.project}
    return Tracked(run.home, run.hosts, saved.decode(known.id, stored))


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
