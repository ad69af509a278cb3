"""How full a context is, and what follows from that. No I/O."""
