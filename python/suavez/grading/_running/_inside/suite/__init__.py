"""Runs a teacher's tests on one student's module, under pytest. Start at `session.py`."""
