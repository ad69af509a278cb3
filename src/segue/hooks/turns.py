"""The hooks within a turn. They run after every response, so they import little."""

from __future__ import annotations

import os
import time

from segue import files, texts
from segue.actions import measure
from segue.claude import places, tail
from segue.claude.hookio import Answer, HookInput, ToolCall
from segue.gauge import tiers
from segue.gauge.reading import Reading
from segue.hooks import own_commands, policy
from segue.store import cards, signals
from segue.store.cards import Card
from segue.store.home import Home
from segue.workflow import FILE_NAME

_NO_MODULE = (
    "Segue: its module is not running here, so this session is in assisted mode, with no "
    "automatic handoffs. `segue doctor` says why."
)
_NO_WATCHER = (
    "Segue: its supervisor has gone, so this session is in assisted mode, with no automatic "
    "handoffs. `segue watch` takes it up again."
)
_MODULE_GAVE_UP = (
    "Segue: a fault ended automatic handoffs, so this session is in assisted mode. "
    "`segue doctor` says why."
)
_HANDOFF_OFF = "Segue: the handoff is off, so /clear starts afresh. /segue:handoff begins another."
_NEW_SESSIONS = ("startup", "clear", "fork")
_LAG_SECONDS = 0.3
_LARGEST_STEP, _USUAL_STEP = 200_000, 15_000
"""How near a bound counts as near: with a driver, which acts on the reading, and without."""


def handle(home: Home, hook: HookInput) -> Answer:
    handler = _HANDLERS.get(hook.event)
    if handler is None:
        return Answer()
    with cards.Editing(home, hook.session, wait=3.0) as card:
        attach(home, card, hook)
        answer = handler(home, card, hook)
        if hook.event in ("PostToolBatch", "Stop") and card.settings.get("auto"):
            if not (card.has_module or card.driver or answer.notice):
                card.has_module, answer.notice = True, _NO_MODULE
        if hook.event != "StopFailure":  # The host shows nothing of its answer.
            answer.notice = take_notice(card, answer.notice)
    return answer


def attach(home: Home, card: Card, hook: HookInput) -> None:
    """Fill the card in. A session that no driver started begins a run of its own."""
    if not card.run and os.path.isfile(hook.transcript) and hook.cause not in _NEW_SESSIONS:
        from segue.store import runs

        vars(card).update(vars(runs.find_again(home, card.session) or card))
    if not card.run:
        card.run = cards.new_run_id()
        files.make_folder(home.run(card.run))
    card.project = card.project or hook.project
    if pid := places.calling_process():
        if pid != card.pid:
            cards.point(home, pid, card.session)
        card.pid = pid
    if hook.transcript not in ("", card.transcript) and not os.path.isfile(card.transcript):
        card.transcript, card.opened = hook.transcript, False
    if hook.model_window and hook.model_window != card.model_window:
        if card.model_window:
            card.host_window = card.host_ceiling = card.peak = 0
        card.model_window = hook.model_window
    if card.driver == "tmux" and not files.is_locked(home.run(card.run, "lock")):
        card.release()
        if card.run != card.earlier_run or card.restoring:  # After /segue:resume, it follows.
            card.notice = _NO_WATCHER
    if card.driver == "auto" and any(
        os.path.exists(cards.path(home, card.session, ending)) for ending in ("fault", "hung")
    ):
        card.release()
        card.given_up, card.notice = True, _MODULE_GAVE_UP
    if complaint := measure.refresh(home, card):
        card.notice = f"{card.notice} {complaint}".strip()


def take_notice(card: Card, said: str) -> str:
    """`said`, with whatever the person is still to be told."""
    notice, card.notice = card.notice, ""
    return f"{said} {notice}".strip()


def _prompt(home: Home, card: Card, hook: HookInput) -> Answer:
    own = hook.prompt.startswith(("Segue: ", texts.BRIEF_TITLE))
    source = "host" if hook.is_wake_up else "segue" if own else "user"
    if source != "host":
        card.begin_turn()
        card.unread, card.prompted = False, True
    if source == "user":
        if not hook.prompt.lstrip().startswith("/segue:handoff"):
            if card.by_hand:
                card.notice = _HANDOFF_OFF
            card.handoff, card.by_hand = "", False
        card.told, card.escalation = 0 if card.driver else card.told, ""
    signals.record(home, card.run, card.session, "prompt", source)
    if (source, card.driver) != ("segue", "auto"):  # A handoff is not kept waiting for this.
        _register(home, card)
    mail, card.mail = card.mail, ""
    if mail and source == "segue":
        return Answer(context=mail)
    if card.stopped or (source == "segue" and card.told):
        return Answer()
    reading = measure.now(card)
    if card.driver not in ("run", "tmux"):
        _record_fill(home, card, reading)  # At the last turn's end, the transcript may have lagged.
    return _judge(home, card, hook, reading)


def _batch(home: Home, card: Card, hook: HookInput) -> Answer:
    if card.driver == "run" and not files.is_locked(home.run(card.run, "lock")):
        return Answer(stop=texts.ORPHANED)
    if card.prompted and card.driver == "auto":
        _register(home, card)
    if os.path.exists(home.note(card.run)):
        _take_note(home, card)
    names = (FILE_NAME, card.settings.get("workflow_name") or FILE_NAME)
    if edits := [c for c in hook.calls if c.is_edit and os.path.basename(c.path) in names]:
        from segue.hooks import rare

        rare.bind(home, card, edits)
    if card.driver == "tmux" and (denied := [call for call in hook.calls if call.was_denied]):
        from segue.hooks import rare

        rare.report_denials(home, card, denied)
    reading = _fresh_reading(card, hook.calls)
    _record_fill(home, card, reading)
    return _judge(home, card, hook, reading)


def _record_fill(home: Home, card: Card, reading: Reading) -> None:
    if reading.tokens is not None:
        size = reading.window
        numbers = (reading.tokens, size.size, size.ceiling, *reading.bounds)
        signals.record(home, card.run, card.session, "fill", "lifted" * reading.lifted, *numbers)


def _take_note(home: Home, card: Card) -> None:
    from segue.actions import notes

    if status := notes.take(home, card.run):
        card.note = status
        card.handoff = "ready" if card.by_hand else card.handoff
        signals.record(home, card.run, card.session, "note", status)


def _register(home: Home, card: Card) -> None:
    if not card.opened:
        from segue.hooks import storing

        storing.register(home, card)


def _judge(home: Home, card: Card, hook: HookInput, reading: Reading) -> Answer:
    told, stopped = card.told, card.stopped
    note = home.note(card.run)
    answer = policy.judge(card, reading, note, in_batch=bool(hook.calls))
    if not hook.can_write and not card.driver:
        answer.context = ""
    only_the_note = card.stopped == "note" and all(call.path == note for call in hook.calls)
    if (card.stopped != stopped and not only_the_note) or card.told > max(told, tiers.WARNING):
        from segue.hooks import rare

        rare.save_point(home, card, hook)
    if not (answer.context or card.stopped):
        answer.context = _workflow_news(card, hook)
    if card.driver == "auto" and card.stopped != "person":
        answer.stop = ""  # The module ends the turn, once the brief is ready.
    if answer.stop:
        signals.record(home, card.run, card.session, "halt", card.stopped)
    return answer


def _workflow_news(card: Card, hook: HookInput) -> str:
    """Once a context, the protocol; and once, that the file is stale or broken."""
    said = []
    if card.settings.get("workflow") and not card.taught:
        from segue.hooks import rare

        has_brief = card.restoring or card.earlier_run or texts.BRIEF_TITLE in hook.prompt
        said.append(
            rare.teach(card, with_state=bool(card.driver and hook.prompt and not has_brief))
        )
        card.taught = True
    if (news := card.settings.get("workflow_news", "")) != card.workflow_news:
        said.append(news)
        card.workflow_news = news
    return "\n\n".join(said).strip()


def _fresh_reading(card: Card, calls: list[ToolCall]) -> Reading:
    """The transcript can be a response behind. Near a bound, that is worth a short wait."""
    deadline = time.monotonic() + _LAG_SECONDS
    while True:
        found = measure.look(card)
        found.added += sum(call.size for call in calls if call.id not in found.calls)
        reading = measure.reading(card, found)
        if not calls or calls[-1].id in found.asked:
            card.misses = 0
            return reading
        if card.misses >= 3 or not _is_near(card, reading, found):
            return reading
        if time.monotonic() > deadline:
            card.misses += 1
            return reading
        time.sleep(0.01)


def _is_near(card: Card, reading: Reading, found: tail.Tail) -> bool:
    if card.stopped or (card.driver and card.note):
        return False
    if reading.tokens is None:
        return bool(card.driver)
    margin = _LARGEST_STEP if card.driver else max(_USUAL_STEP, 3 * found.growth)
    return any(0 < bound - reading.tokens <= margin for bound in reading.bounds[1:])


def _tool(home: Home, card: Card, hook: HookInput) -> Answer:
    answer = policy.guard(
        card, hook.call, home.note(card.run), hook.folder, can_write=hook.can_write
    )
    if not answer.deny and (named := own_commands.recalled_runs(hook.call.command)):
        from segue.hooks import rare

        answer.allow = rare.are_of_project(home, named, card.project)
    if card.driver == "tmux" and not answer.deny:
        signals.record(home, card.run, card.session, "tool", hook.call.name)
    return answer


def _stop(home: Home, card: Card, hook: HookInput) -> Answer:
    if card.driver == "tmux":
        from segue.hooks import rare

        rare.report_ending(home, card, hook)
    elif card.driver != "run":
        _record_fill(home, card, measure.now(card))  # The module may have spared the last steps.
    return Answer()


_HANDLERS = {
    "UserPromptSubmit": _prompt,
    "PreToolUse": _tool,
    "PostToolBatch": _batch,
    "Stop": _stop,
    "StopFailure": _stop,
}
