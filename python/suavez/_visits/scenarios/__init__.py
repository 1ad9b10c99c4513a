"""The same people under other conditions: a `Workload`, served at the desks of `rosters`."""
