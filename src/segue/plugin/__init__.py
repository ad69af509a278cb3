"""The Claude Code plugin."""
