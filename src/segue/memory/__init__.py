"""The ledger, the note, the brief and recall."""
