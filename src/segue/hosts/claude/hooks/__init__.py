"""What Claude Code calls. The hot path: see docs/architecture.md before adding an import."""
