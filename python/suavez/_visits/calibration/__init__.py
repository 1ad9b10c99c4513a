"""`calibrate`: what a log shows of its clinic, and a `verdict` on it. Start at `calibrating`."""
