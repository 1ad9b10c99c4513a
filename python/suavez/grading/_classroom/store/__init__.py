"""Records, how a folder keeps them, and the one rule for when a record is stale."""
