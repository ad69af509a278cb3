"""Segue's state on disk."""
