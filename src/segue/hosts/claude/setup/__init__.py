"""Adding Segue to Claude Code, checking that, and undoing it."""
