"""What a search means: which record it is of, and whether its words are an id."""

from dataclasses import dataclass, field

from segue.errors import SegueError, UsageError
from segue.host import Hosts
from segue.memory import recall
from segue.memory.recall import Hit
from segue.runs import looking, scope
from segue.runs.searching import Memory, Progress
from segue.store.home import Home


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    other_runs: list[str] = field(default_factory=list)
    """After a search of one run, the repository's others that have hits."""
    unreadable: list[str] = field(default_factory=list)
    """After a search of all, the runs that could not be searched."""


def in_run(home: Home, hosts: Hosts, query: str, transcript: str | None, run: str | None) -> Found:
    named = recall.parse_id(query)
    if named and named[0] and transcript is None:
        if hit := _memory(home, hosts, run).entry(query):
            return Found([hit])
    tracked = looking.session(home, hosts, transcript, run)
    with looking.run_of(tracked) as found:
        hits = recall.search(found.ledger, query, found.id)
    if transcript is not None or named:
        return Found(hits)
    memory = Memory(home, hosts, scope.of(home, hosts, tracked.session.project).top)
    return Found(hits, sorted(memory.others_with(query, tracked.session.run)))


def in_repository(
    home: Home,
    hosts: Hosts,
    query: str,
    transcript: str | None = None,
    run: str | None = None,
    progress: Progress = iter,
) -> Found:
    if transcript is not None:
        raise UsageError("--all searches the store, and --transcript one file. Give one of them.")
    memory = _memory(home, hosts, run)
    hit = memory.entry(query)
    hits = [hit] if hit else memory.search(query, progress)
    return Found(hits, unreadable=sorted(memory.unreadable))


def entry(home: Home, hosts: Hosts, name: str) -> Hit | None:
    """None if `name` is no id."""
    if not (named := recall.parse_id(name)):
        return None
    run, number = named
    if run:
        hit = _memory(home, hosts, None).entry(name)
    else:
        with looking.run_of(looking.session(home, hosts)) as found:
            hit = recall.whole_entry(found.ledger, number, found.id) if found.id else None
    if hit is None:
        raise SegueError(f"There is no entry {name.strip()} here. `segue recall --all` shows ids.")
    return hit


def _memory(home: Home, hosts: Hosts, run: str | None) -> Memory:
    if run:
        project = looking.session(home, hosts, run=run).session.project
        return Memory(home, hosts, scope.of(home, hosts, project).top)
    return Memory(home, hosts, scope.here(home, hosts).top)
