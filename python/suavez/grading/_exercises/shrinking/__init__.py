"""The two kinds of `Shrinker`: `rows` knows an input's format, and `text` has to guess it."""
