"""Driving Claude Code for the relay: over stream-json, or in a tmux pane."""
