"""What the relay's state machine is told, and what it asks for."""

from __future__ import annotations

from dataclasses import dataclass

EXIT_STATUS = {
    "done": 0,
    "closed": 0,
    "failed": 1,
    **dict.fromkeys(("max_sessions", "max_cost", "max_time", "no_progress", "no_room"), 3),
    "needs_person": 4,
}


@dataclass(frozen=True)
class Begin:
    """`how` is `task`, `resume` (the same session), `brief` (a fresh one) or `attach`."""

    how: str
    text: str = ""


@dataclass(frozen=True)
class Turn:
    """A turn has ended, in whatever way."""

    text: str = ""
    fault: str = ""
    """`transient`, `crash`, `silence`, `lost`, `limit`, `too_long`, `refused`, `person`, `fatal`
    or `interrupted`."""
    resets_at: float = 0.0
    note: str = ""
    status: str = ""
    """What the closing message gives as its status, as a note would."""
    stopped: str = ""
    """Why Segue ended the turn: `note`, `forced`, `no_room` or `person`."""
    warned: bool = False
    denied: bool = False
    agents: int = 0
    worked: bool = False
    """Whether a tool finished during the turn."""
    first: bool = False
    """Whether the model has yet to answer in this session."""
    attended: bool = False


@dataclass(frozen=True)
class Busy:
    """A turn has begun."""


@dataclass(frozen=True)
class AgentsDone:
    pass


@dataclass(frozen=True)
class Timer:
    pass


@dataclass(frozen=True)
class Silence:
    """Nothing has happened for the idle timeout, and no tool is running."""


@dataclass(frozen=True)
class Overtime:
    """The session is past its timeout, and has had its chance to write a note."""


@dataclass(frozen=True)
class Checked:
    passed: bool
    output: str = ""


@dataclass(frozen=True)
class Checkpointed:
    progress: bool


@dataclass(frozen=True)
class Stalled:
    """What was sent to a terminal session did not arrive, or its brief lies unread."""


@dataclass(frozen=True)
class Emptied:
    """A terminal session is fresh and empty, and Segue did not make it so."""

    unread: bool = False
    """Whether it has been given the brief, and needs only to be told to go on."""


@dataclass(frozen=True)
class Unattended:
    """The last person has detached from the terminal."""

    closed: bool = False
    """Whether the session has gone too, so that nothing more can be asked of it."""


@dataclass(frozen=True)
class Stop:
    """A cap, a signal, or something else that ends the run whatever it is doing."""

    outcome: str
    reason: str


Event = (Begin | Turn | Busy | AgentsDone | Timer | Silence | Overtime) | (
    Checked | Checkpointed | Stalled | Emptied | Unattended | Stop
)


@dataclass(frozen=True)
class Send:
    """A prompt. `what` names one of Segue's own, or is `user` when `text` is the user's."""

    what: str
    text: str = ""


@dataclass(frozen=True)
class Interrupt:
    why: str


@dataclass(frozen=True)
class Checkpoint:
    trigger: str


@dataclass(frozen=True)
class Fresh:
    """Start a fresh context from the brief."""

    go_on: bool = True


@dataclass(frozen=True)
class Wait:
    """For `seconds`, or `until` a time of day."""

    why: str
    seconds: float = 0.0
    until: float = 0.0


@dataclass(frozen=True)
class Check:
    pass


@dataclass(frozen=True)
class Settle:
    """Judge this turn again."""

    turn: Turn


@dataclass(frozen=True)
class Tell:
    """Something that a person should know of."""

    text: str


@dataclass(frozen=True)
class End:
    outcome: str
    reason: str = ""


Action = Send | Interrupt | Checkpoint | Fresh | Wait | Check | Settle | Tell | End
