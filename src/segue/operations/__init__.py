"""What the commands and `segue.api` both do. Nothing here prints."""
