"""Results, plots and HTML. The public classes are in `figures`, `statistics` and `waits`."""
