"""Taking in the transcripts that a host has from before Segue, each as a run of its own."""

import hashlib
import multiprocessing
import os
import signal
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from segue import files
from segue.host import Hosts
from segue.memory.intake import Intake
from segue.runs import recording, repository, scope
from segue.runs.run import STORE_FAULTS, Run
from segue.runs.searching import Memory
from segue.runs.tracking import Tracked
from segue.session import events as ev
from segue.session import saved
from segue.store import repositories, signals
from segue.store.home import Home, is_name
from segue.store.repositories import Repository
from segue.upkeep.pruning import IMPORTED


@dataclass(frozen=True)
class Source:
    path: str
    session: str
    project: str
    top: str
    size: int
    run: str
    """The run that has this session already, if one does."""


@dataclass(frozen=True)
class Taken:
    source: Source
    run: str = ""
    entries: int = 0
    is_new: bool = False
    fault: str = ""


def find(home: Home, hosts: Hosts, within: Repository | None) -> list[Source]:
    """The repository's transcripts, or with None everyone's."""
    runs = {name: member.run for member in scope.members(home, hosts) for name in member.sessions}
    known = [within] if within else map(repositories.read, repositories.every_file(home))
    moves = {before: one.top for one in known for before in one.earlier}
    found: dict[str, Source] = {}
    everything = (
        (host.transcripts, path) for host in hosts.each for path in host.transcripts.everything()
    )
    for transcripts, path in everything:
        session = transcripts.session_of(path)
        try:
            project, size = (
                _after_moves(transcripts.project_of(path), moves),
                os.path.getsize(path),
            )
        except OSError:
            continue
        if project and (session not in found or found[session].size < size):
            top = repository.top(repository.of(project))
            run = runs.get(session) or _busy_run(home, session)
            found[session] = Source(path, session, project, top, size, run)
    return [s for s in found.values() if not within or files.is_same_folder(s.top, within.top)]


def _busy_run(home: Home, session: str) -> str:
    """A run whose database another process holds is not among the members."""
    known = saved.load(home, session)
    return known.run if known and os.path.exists(home.run(known.run, "run.db")) else ""


def _after_moves(project: str, moves: dict[str, str]) -> str:
    for before, now in moves.items():
        if f"{project}/".startswith(f"{before}/") and not os.path.exists(before):
            return now + project.removeprefix(before)
    return project


def take_all(home: Home, hosts: Hosts, sources: list[Source]) -> Iterator[Taken]:
    """On every core, the largest first. An interruption leaves each step whole.

    The index is one file, so this process writes it, while the others read on.
    """
    if not sources:
        return
    home.upgrade()
    memories = {top: Memory(home, hosts, top) for top in {source.top for source in sources}}
    largest_first = sorted(sources, key=lambda source: source.size, reverse=True)
    workers = min(os.cpu_count() or 1, len(sources))
    ignoring = (signal.SIGINT, signal.SIG_IGN)
    with multiprocessing.get_context("fork").Pool(workers, signal.signal, ignoring) as pool:
        for taken in pool.imap_unordered(partial(_take, home, hosts), largest_first):
            if taken.entries:
                memories[taken.source.top].add(taken.run)
            yield taken


def _take(home: Home, hosts: Hosts, source: Source) -> Taken:
    try:
        with _run_for(home, hosts, source) as run:
            before, is_new = run.ledger.size, not run.sessions
            if (run.folder / IMPORTED).exists():
                _read(run, source)
            else:
                recording.catch_up(run)
            return Taken(source, run.id, run.ledger.size - before, is_new)
    except STORE_FAULTS as error:
        return Taken(source, fault=str(error))


def _run_for(home: Home, hosts: Hosts, source: Source) -> Run:
    """The id follows from the transcript, so that two imports at once make one run."""
    if source.run:
        return Run(home, hosts, source.run)
    began = hosts.of_transcript(source.path).transcripts.began(source.path) or os.path.getmtime(
        source.path
    )
    digest = hashlib.sha256(os.fsencode(source.session)).hexdigest()[:6]
    name = time.strftime("%Y%m%d-%H%M%S-", time.localtime(began)) + digest
    files.make_folder(home.run(name))
    Path(home.run(name, IMPORTED)).touch(0o600)
    return Run(home, hosts, name, source.project, created=began)


def _read(run: Run, source: Source) -> None:
    home, hosts, ledger = run.home, run.hosts, run.ledger
    host = hosts.of_transcript(source.path)
    session = source.session if is_name(source.session) else run.id
    tracked = Tracked.load(home, hosts, session, wait=10.0)
    tracked.apply(ev.Assigned(run.id, source.project, source.path, prompted=True, agent=host.name))
    run.add_session(session, source.path, run.record.created)
    tracked.apply(ev.Registered())
    if tracked.session.identity.pid or tracked.session.driver:
        recording.catch_up(run)  # It has been resumed since, and hooks record it now.
        return
    before, intake = ledger.size, Intake(ledger, session, notes=True)
    for path in host.transcripts.with_subagents(source.path):
        intake.read(path, host.transcripts.rows)
    recording.update_costs(run, run.unsettled())
    if ledger.size > before or not run.sessions[0].ending:
        _close(run, tracked, ledger.last_time or os.path.getmtime(source.path))


def _close(run: Run, tracked: Tracked, ended: float) -> None:
    """The run was last active when its session was, and is listed there."""
    tracked.refresh()
    reading = tracked.reading()
    signals.record(run.home, run.id, tracked.session.id, "fill", "", *reading.numbers)
    os.utime(run.folder / signals.FILE, (ended, ended))
    run.end_session(tracked.session.id, "imported", ended)
