"""Everything that Segue knows about Claude Code."""
