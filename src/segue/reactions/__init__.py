"""What Segue does at each moment of a session: events to its machine, effects carried out."""
