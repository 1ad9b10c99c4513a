"""Compiling and running programs under limits and in isolation. Knows no exercise."""
