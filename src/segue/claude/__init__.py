"""Everything that Segue knows about its host, Claude Code."""
