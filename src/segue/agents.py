"""The programs that Segue can have do the work, by the names that the config gives them."""

AGENTS = ("claude", "codex")
