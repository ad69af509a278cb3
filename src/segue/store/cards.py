"""A session's card: the little state that hooks need after every response, in one small file."""

from __future__ import annotations

import json
import os
import time

from segue import files
from segue.store.home import Home, is_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def new_run_id() -> str:
    return time.strftime("%Y%m%d-%H%M%S-") + os.urandom(3).hex()


class Card:
    """The class holds the defaults, and the file what differs. Replace values; never mutate."""

    run: str = ""
    project: str = ""
    transcript: str = ""
    transcript_bytes: int = 0
    """Its size when it was last looked at, which shows what is lost if it is removed."""
    pid: int = 0
    opened: bool = False
    """Whether the run's database knows of this session."""
    driver: str = ""
    """`run`, `tmux` or `auto`; empty in assisted mode."""
    flags: dict[str, Any] = {}  # noqa: RUF012
    """The driver's settings, which outrank the config."""

    stamp: list[str] = []  # noqa: RUF012
    settings: dict[str, Any] = {}  # noqa: RUF012
    """The config and the host's settings, good for as long as `stamp` holds."""
    model_window: int = 0
    host_window: int = 0
    host_ceiling: int = 0
    peak: int = 0
    categories: dict[str, int] = {}  # noqa: RUF012
    cost: float = 0.0
    limits: dict[str, list[float]] = {}  # noqa: RUF012
    """For each usage limit, the share that is used and when it resets."""
    misses: int = 0
    """How often in a row the transcript was waited for in vain."""

    awaited: int = 0
    """The host's count of tokens for which the status line last waited."""
    prompted: bool = False
    fresh: bool = False
    """Whether the context was seen to begin, so that its first reading is its starting fill."""
    start: int = 0
    fill: int = 0
    tier: int = 0
    told: int = 0
    """The highest tier that the model has heard of."""
    shown: int = 0
    """The highest tier that the person has been shown."""
    compacting: list[str] = []  # noqa: RUF012
    """The trigger, the fill and the checkpoint of a compaction that is under way."""
    compactions: int = 0
    compacted_at: str = ""
    compacted_from: int = 0

    note: str = ""
    """The status of a note written in this turn."""
    denials: int = 0
    denials_seen: int = 0
    """How many of the denials in a row the model had read before its newest response."""
    denied: list[str] = []  # noqa: RUF012
    overtime: bool = False
    stopped: str = ""
    """Why a hook ended the turn: `note`, `forced`, `no_room` or `person`."""

    escalation: str = ""
    """Why a person must decide, until one has spoken."""
    escalated: bool = False
    """Whether this context's fill has been put to a person."""
    taught: bool = False
    """Whether this context has been given the workflow's protocol."""
    workflow_news: str = ""
    """What the model was last told of the workflow's file."""
    handoff: str = ""
    """If set, /clear brings the brief: `asked` or `ready` by hand, else `go` or `wait`."""
    by_hand: bool = False
    """Whether the person has asked for a handoff in this context."""
    unread: bool = False
    """Whether the brief has been delivered, and no prompt has followed it."""
    restoring: str = ""
    """What `handoff` was in the context before."""
    mail: str = ""
    """A driver's text, for the next prompt's hook to deliver."""
    notice: str = ""
    """What the next hook that can is to tell the person."""
    earlier_run: str = ""
    """The run that a plain /clear left behind."""

    has_module: bool = False
    """Whether the in-process module has reported, or its absence has been mentioned."""
    given_up: bool = False
    """Whether automatic mode has fallen back to assisted mode."""
    barren: int = 0
    handed_off_at: int = 0
    """The fill of the context before, until the person has been told of the handoff."""

    def __init__(self, session: str, saved: dict[str, Any] | None = None) -> None:
        self.__dict__.update(saved or {})
        self.session = session

    def successor(self, session: str) -> Card:
        """The card of the context that takes over from this one."""
        card = Card(session)
        card.run, card.project = self.run, self.project
        card.driver, card.flags = self.driver, self.flags
        card.host_window, card.host_ceiling = self.host_window, self.host_ceiling
        card.model_window, card.peak = self.model_window, self.peak
        card.has_module, card.given_up, card.barren = self.has_module, self.given_up, self.barren
        card.earlier_run, card.notice = self.run, self.notice
        card.settings, card.stamp = self.settings, self.stamp
        card.fresh, card.restoring = True, self.handoff or self.restoring
        return card

    def release(self) -> None:
        """Go back to assisted mode."""
        self.driver, self.flags, self.settings = "", {}, {}
        self.overtime = False
        self.begin_turn()

    def begin_again(self) -> None:
        """Start the tiers again, as after a compaction."""
        self.fill = self.tier = self.told = self.shown = 0
        self.escalated = self.taught = False
        self.begin_turn()

    def begin_turn(self) -> None:
        self.note = self.stopped = ""
        self.denials = self.denials_seen = 0


def path(home: Home, session: str, ending: str = "json") -> str:
    """The card, or one of the small files beside it."""
    return home.path("sessions", f"{session}.{ending}")


def load(home: Home, session: str) -> Card | None:
    if not is_name(session):
        return None
    try:
        with open(path(home, session), "rb") as file:
            saved = json.loads(file.read())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    return Card(session, saved) if isinstance(saved, dict) and saved.get("run") else None


def of_runs(home: Home, runs: set[str]) -> list[Card]:
    folder = home.path("sessions")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    found = (load(home, name.removesuffix(".json")) for name in names if name.endswith(".json"))
    return [card for card in found if card and card.run in runs]


def _flags(card: Card) -> dict[str, bool]:
    """What the shell and the module look up, as files, so as not to start Python for nothing."""
    is_armed = card.driver or card.told or card.by_hand or card.compactions or card.earlier_run
    hands_off = card.stopped not in ("", "person") or (card.note == "waiting" and card.told)
    return {
        "quiet": bool(card.run) and not (is_armed or card.settings.get("workflow")),
        "driven": card.driver in ("run", "tmux"),
        "due": card.driver == "auto" and bool(hands_off),
    }


def save(home: Home, card: Card, before: Card) -> None:
    files.replace(path(home, card.session), json.dumps(vars(card)).encode(), durable=False)
    was = _flags(before)
    for name, is_set in _flags(card).items():
        flag = path(home, card.session, name)
        if is_set and not was[name]:
            files.append(flag, "")
        elif was[name] and not is_set and os.path.exists(flag):
            os.unlink(flag)


class Editing:
    """Holds a session's card under its lock, and saves it if it changed. A new one has no run."""

    __slots__ = ("_before", "_card", "_home", "_lock", "_session")

    def __init__(self, home: Home, session: str, wait: float = 10.0) -> None:
        if not is_name(session):
            raise ValueError("not a session id")
        home.prepare()
        self._home, self._session = home, session
        self._lock = files.Lock(path(home, session, "lock"), wait)

    def __enter__(self) -> Card:
        self._lock.__enter__()
        self._card = load(self._home, self._session) or Card(self._session)
        self._before = dict(vars(self._card))
        return self._card

    def __exit__(self, error: object, *_: object) -> None:
        try:
            if error is None and vars(self._card) != self._before:
                save(self._home, self._card, Card(self._session, self._before))
        finally:
            self._lock.__exit__()


def _pointer(home: Home, pid: int) -> str:
    """Containers that share a home can share pids too, and a machine's name can change."""
    try:
        with open("/proc/sys/kernel/random/boot_id", encoding="ascii") as file:
            place = f"{file.read(13)}-{os.stat('/proc/self/ns/pid').st_ino}"
    except OSError:
        import psutil  # Only where there is no /proc, and only as a context begins or ends.

        try:
            place = f"started-{psutil.Process(pid).create_time():.0f}"
        except psutil.Error:
            place = "gone"
    return home.path("hosts", f"{place}-{pid}")


def point(home: Home, pid: int, session: str) -> None:
    """Record a host process's session. Only the pid links the two sides of a /clear."""
    files.replace(_pointer(home, pid), session.encode(), durable=False)


def of_process(home: Home, pid: int) -> Card | None:
    # A session that was open during an upgrade is still filed under the machine's name.
    for pointer in (_pointer(home, pid), home.path("hosts", f"{os.uname().nodename}-{pid}")):
        try:
            with open(pointer, encoding="utf-8") as file:
                return load(home, file.read())
        except FileNotFoundError:
            continue
    return None
