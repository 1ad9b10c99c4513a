"""What the classes' notebook methods return: see `statistics` and `waits`."""
