"""One program on one exercise: verdicts, shrinking, diagnosis and hints."""
