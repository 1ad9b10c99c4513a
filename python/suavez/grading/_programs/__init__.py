"""Exercises whose programs read an input and print an answer. Start at `exercise.py`."""
