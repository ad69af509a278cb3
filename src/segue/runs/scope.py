"""A repository as the scope of memory: which runs are its own, also after it has moved."""

import contextlib
import os
from dataclasses import replace
from typing import NamedTuple

from segue import files
from segue.errors import SegueError
from segue.host import Hosts
from segue.runs import repository
from segue.runs.run import STORE_FAULTS, Run
from segue.session import events as ev
from segue.session import saved
from segue.store import repositories
from segue.store.cache import Cache
from segue.store.home import Home
from segue.store.listing import ids, unordered_ids
from segue.store.repositories import Repository


class Member(NamedTuple):
    run: str
    top: str
    sessions: list[str]


def members(home: Home, hosts: Hosts, *, roughly: bool = False) -> list[Member]:
    """Every run that opens, the latest first. `roughly` is quicker, unordered and may be stale."""
    cache, found = Cache(home, "members"), []
    for name in unordered_ids(home) if roughly else ids(home):
        if (known := cache.get(name, may_be_stale=roughly)) is None:
            try:
                with Run(home, hosts, name, wait=0.2) as run:
                    where = [run.record.repository, run.record.project]
                    known = [*where, [session.id for session in run.sessions]]
            except STORE_FAULTS:
                continue
            cache.put(name, known)
        noted, project, sessions = known
        found.append((name, noted, project, sessions))
    cache.save()
    places = {(noted, project) for _, noted, project, _ in found}
    tops = {place: repository.top_of_run(*place) for place in places}
    return [Member(name, tops[noted, project], own) for name, noted, project, own in found]


def runs_of(home: Home, hosts: Hosts, top: str, *, roughly: bool = False) -> list[str]:
    everyone = members(home, hosts, roughly=roughly)
    ours = {one for one in {m.top for m in everyone} if files.is_same_folder(one, top)}
    return [member.run for member in everyone if member.top in ours]


def here(home: Home, hosts: Hosts) -> Repository:
    """Inside a session it is that session's, wherever the model's shell has gone."""
    calling = saved.load(home, hosts.calling_session())
    return of(home, hosts, calling.project if calling else os.getcwd())


def of(home: Home, hosts: Hosts, folder: str) -> Repository:
    """If it has moved, its runs and pins follow it now."""
    git_folder = repository.of(folder)
    found = Repository(repository.top(git_folder), repository.born(git_folder))
    known = repositories.load(home, found.top)
    if known and known.born == found.born and (known.commit or not known.born):
        return known
    if (known or found.born) and home.check() and os.path.isdir(folder):
        with contextlib.suppress(OSError), repositories.lock(home):  # The store may be read-only.
            return _enter(home, hosts, found)
    return known or found


def _enter(home: Home, hosts: Hosts, found: Repository) -> Repository:
    known = repositories.load(home, found.top)
    if known and _was_replaced(known, found):
        aside = _move(home, hosts, known, f"{known.top} (replaced {known.born})")
        found.set_aside = str(repositories.path(home, aside.top)) if aside.pins else ""
        known = None
    if known is None and (moved := _moved_here(home, found)):
        known = _move(home, hosts, moved, found.top)
    entered = replace(known or found, born=found.born)
    if found.born:
        entered.commit, entered.origin = repository.head(found.top), repository.origin(found.top)
    repositories.save(home, entered)
    return entered


def _was_replaced(known: Repository, found: Repository) -> bool:
    """A folder that git is started in is still the same, and so is a fresh clone."""
    if known.born in (0, found.born):
        return False
    if known.origin and known.origin == repository.origin(found.top):
        return False
    return not (known.commit and repository.has_commit(found.top, known.commit))


def _moved_here(home: Home, found: Repository) -> Repository | None:
    """A copy is a repository of its own, for as long as its original is in its place."""
    for file in repositories.every_file(home) if found.born else ():
        with contextlib.suppress(SegueError):
            other = repositories.read(file)
            if other.born == found.born != repository.born(repository.of(other.top)):
                return other
    return None


def _move(home: Home, hosts: Hosts, known: Repository, to: str) -> Repository:
    from segue.runs.tracking import Tracked

    def moved(path: str) -> str:
        is_inside = f"{path}/".startswith(f"{known.top}/")
        return to + path.removeprefix(known.top) if is_inside else path

    for name in (member.run for member in members(home, hosts) if member.top == known.top):
        with Run(home, hosts, name) as run:
            record = run.record
            record.project = moved(record.project)
            record.repository = moved(record.repository or f"{known.top}/.git")
            run.save()
            for session in run.sessions:
                Tracked.load(home, hosts, session.id, wait=3.0).apply(ev.Moved(record.project))
    members(home, hosts)  # No rough answer is to have the old place.
    after = replace(known, top=to, earlier=[*known.earlier, known.top])
    repositories.save(home, after)
    repositories.path(home, known.top).unlink()
    return after
