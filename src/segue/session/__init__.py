"""A session's state, and the one machine that changes it."""
