"""The folder of an exercise, as every kind of exercise reads it."""
