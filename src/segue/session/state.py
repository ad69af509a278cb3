"""What Segue knows of one session, in parts that each have a lifetime of their own."""

from __future__ import annotations

from segue.gauge.tiers import CRITICAL
from segue.values import TYPE_CHECKING, Value

if TYPE_CHECKING:
    from typing import Any, Literal

    from segue.memory.note import Status

    Driver = Literal["", "run", "tmux", "auto"]
    """Who finishes a handoff: `segue run`, a driver at a terminal, the module, or nobody."""
    StopReason = Literal["", "note", "forced", "no_room", "person"]
    AfterClear = Literal["", "asked", "ready", "go", "wait"]
    """If set, /clear brings the brief: `asked` and `ready` by hand, `go` and `wait` by a driver."""
    Phase = Literal[
        "new", "assisted", "working", "asked", "restricted", "noted", "stopping", "held", "orphaned"
    ]


class Identity(Value):
    """Lasts as long as the session."""

    id: str = ""
    run: str = ""
    project: str = ""
    transcript: str = ""
    transcript_bytes: int = 0
    """Its size when it was last looked at, which shows what is lost if it is removed."""
    pid: int = 0
    registered: bool = False
    """Whether the run's database knows of this session."""
    prompted: bool = False
    follows: str = ""
    """The session that a /clear ended."""
    earlier_run: str = ""
    """The run that came before a /clear, or that was taken up by hand."""


class Mode(Value):
    """Lasts through a handoff."""

    driver: Driver = ""
    flags: dict[str, Any] = {}
    """The driver's settings, which outrank the config."""
    driver_run: str = ""
    """The run that the driver holds, while it has yet to follow the session to another."""
    orphaned: bool = False
    module_seen: bool = False
    """Whether the in-process module has reported, or its absence has been mentioned."""
    gave_up: bool = False
    """Whether automatic mode has fallen back to assisted mode."""
    contexts_without_progress: int = 0


class Settings(Value):
    """The config and the host's settings. They last for as long as `stamp` holds."""

    files: list[str] = []
    stamp: list[str] = []
    window: int | None = None
    criticality: str = ""
    bounds: list[float | None] = []
    workflow: str = ""
    workflow_news: str = ""
    workflow_name: str = ""
    auto: bool = False
    ascii: bool = False
    categories: bool = False
    status_wait: float = 0.0
    compaction: dict[str, Any] = {}


class Meter(Value):
    """What the host has said. Its windows last through a handoff."""

    model_window: int = 0
    host_window: int = 0
    host_ceiling: int = 0
    peak: int = 0
    categories: dict[str, int] = {}
    cost: float = 0.0
    limits: dict[str, list[float]] = {}
    """For each usage limit, the share that is used and when it resets."""
    misses: int = 0
    """How often in a row the transcript was waited for in vain."""
    awaited: int = 0
    """The host's count of tokens for which the status line last waited."""


class Context(Value):
    """Lasts until a compaction."""

    fresh: bool = False
    """Whether it was seen to begin, so that its first reading is its starting fill."""
    start: int = 0
    fill: int = 0
    tier: int = 0
    told: int = 0
    """The highest tier that the model has heard of."""
    shown: int = 0
    """The highest tier that the person has been shown."""
    escalated: bool = False
    """Whether its fill has been put to a person."""
    taught: bool = False
    """Whether it has been given the workflow's protocol."""


class Compaction(Value):
    trigger: str = ""
    fill: str = ""
    checkpoint: str = ""


class Turn(Value):
    """Lasts until the next prompt."""

    note: Status | Literal[""] = ""
    denials: int = 0
    denials_seen: int = 0
    """How many of the denials in a row the model had read before its newest response."""
    stopped: StopReason = ""


class Handoff(Value):
    """The ways into and out of this session. Each field lasts until it has been acted on."""

    after_clear: AfterClear = ""
    by_hand: bool = False
    overtime: bool = False
    began_with: AfterClear = ""
    """What `after_clear` was in the session before."""
    unread: bool = False
    """Whether the brief has been delivered, and no prompt has followed it."""
    previous_fill: int = 0
    compactions: int = 0
    compacted_at: str = ""
    compacted_from: int = 0
    escalation: str = ""
    """Why a person must decide, until one has spoken."""
    denied_calls: list[str] = []
    pending_prompt: str = ""
    """A driver's text, for the next prompt's hook to deliver."""
    pending_notice: str = ""
    workflow_news: str = ""
    """What the model was last told of the workflow's file."""


class Session(Value):
    identity: Identity
    mode: Mode
    settings: Settings
    meter: Meter
    context: Context
    compaction: Compaction
    """The one that is under way, if it has a trigger."""
    turn: Turn
    handoff: Handoff

    @classmethod
    def new(cls, session: str = "") -> Session:
        lasting = (Identity(session), Mode(), Settings(), Meter())
        return cls(*lasting, Context(), Compaction(), Turn(), Handoff())

    def copy(self) -> Session:
        return Session(**{name: type(part)(**vars(part)) for name, part in vars(self).items()})

    @property
    def id(self) -> str:
        return self.identity.id

    @property
    def run(self) -> str:
        return self.identity.run

    @property
    def project(self) -> str:
        return self.identity.project

    @property
    def driver(self) -> Driver:
        return self.mode.driver

    @property
    def phase(self) -> Phase:
        if not self.driver:
            return "assisted" if self.run else "new"
        if self.mode.orphaned:
            return "orphaned"
        if self.turn.stopped:
            return "held" if self.turn.stopped == "person" else "stopping"
        if self.turn.note:
            return "noted"
        if self.context.told:
            return "restricted" if self.context.tier >= CRITICAL else "asked"
        return "working"
