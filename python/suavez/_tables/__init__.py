"""Columns in and frames out. Knows no exercise."""
