"""The most that Segue takes in, each well above what people bring."""

MB = 1024 * 1024

LINE_BYTES = 16 * MB
"""One transcript line, or one hook's input. A longer line is skipped."""

NOTE_BYTES = 1 * MB
TASK_BYTES = 2 * MB
WORKFLOW_BYTES = 1 * MB
CONFIG_BYTES = 1 * MB
"""Segue's config, and Claude Code's settings."""

NESTING = 50
"""Levels in a workflow file."""

PARTS = 8
"""The hooks that share the delivery of a brief, since the host cuts each one's text short."""
