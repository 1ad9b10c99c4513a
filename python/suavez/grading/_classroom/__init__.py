"""Grading a class, from its download to its reports. `pipeline.py` has the steps in order."""
