"""The state machine that carries a run across sessions, and its drivers."""
