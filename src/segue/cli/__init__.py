"""One module per command: arguments and display only."""
