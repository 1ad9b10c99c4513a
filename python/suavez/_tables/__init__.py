"""Reads the columns of any library, and writes its frames. Nothing here knows of an exercise."""
