"""The entry point that installed plugins import."""
