"""`compare` and `staffing`, and the `assumptions` that they share with `replay` and `estimate`."""
