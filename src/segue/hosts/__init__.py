"""The programs that Segue looks after. Nothing below this package knows any of them."""
