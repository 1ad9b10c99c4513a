def is_child(birth, today):
    """Whether someone is at most 6 years old."""


def precedence(birth, today):
    """A value that is lower for whoever is served sooner."""
