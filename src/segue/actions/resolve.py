"""Works out a card's settings from the config and the host's own, so that hooks need not."""

from __future__ import annotations

import os
from typing import Any

from segue import config
from segue.actions import measure
from segue.claude import live, places, settings, tail
from segue.errors import SegueError
from segue.gauge import tiers
from segue.store import bindings, installs
from segue.store.cards import Card
from segue.store.home import Home


def config_of(home: Home, card: Card) -> config.Config:
    """A session's config. A faulty file must not cost it its brief."""
    return config.salvage(home.root, card.project, card.flags)[0]


def strictly(home: Home, card: Card, flags: dict[str, Any] | None = None) -> config.Config:
    chosen = config.load(home.root, card.project, card.flags | (flags or {}))
    _fill_in(home, card, chosen, flags)
    tiers.resolve(measure.reading(card, tail.Tail()).window, chosen=card.settings["bounds"])
    return chosen


def leniently(home: Home, card: Card) -> str:
    try:
        strictly(home, card)
    except (SegueError, OSError) as error:
        home.log_error("config", error)
        _fill_in(home, card, config_of(home, card))
        return f"Segue is going on without a faulty part of its config. {error}"
    return ""


def _fill_in(
    home: Home, card: Card, chosen: config.Config, flags: dict[str, Any] | None = None
) -> None:
    own = [*config.user_files(home.root), *config.project_files(card.project)]
    files = [*map(str, own), *places.settings_files(card.project), home.path("installs.json")]
    install = installs.covering(home, card.project, live.profile_of(card.pid))
    bound = bindings.load(home, card.run)
    files += [bindings.path(home, card.run), bound]
    card.stamp = measure.stamp(files)
    level, news = None, ""
    if bound:
        from segue.actions import workflows  # YAML is slow to import.

        level, news = workflows.for_card(bound, card.settings.get("criticality", ""))
    by_flag = "criticality" in card.flags | (flags or {})
    card.settings = {
        "files": files,
        "window": chosen.window,
        "criticality": level if level and not by_flag else chosen.criticality,
        "workflow": "" if level is None else bound,
        "workflow_news": news,
        "workflow_name": os.path.basename(chosen.workflow_file),
        "bounds": chosen.bounds,
        "auto": bool(install and install.auto) if chosen.auto is None else chosen.auto,
        "ascii": chosen.ascii,
        "categories": chosen.categories,
        "status_wait": chosen.status_wait,
        "compaction": settings.compaction(card.project),
    }
