"""What a person needs to know of a run, for the terminal and as a page."""
