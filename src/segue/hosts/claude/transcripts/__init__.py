"""Claude Code's transcripts, read forwards into facts."""
