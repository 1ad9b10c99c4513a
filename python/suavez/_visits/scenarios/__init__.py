"""The same people under other conditions: a `workload`, served at the desks of `rosters`."""
