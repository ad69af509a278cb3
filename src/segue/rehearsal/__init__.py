"""A scripted model on loopback, so that the real Claude Code runs with no login or network."""
