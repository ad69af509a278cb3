"""Steps that join the parts below them."""
