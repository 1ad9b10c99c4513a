"""A teacher's own pytest files as an exercise. `loading.py` makes it, and `suite.py` runs it."""
