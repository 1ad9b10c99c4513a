"""One program on one exercise: its verdict, its smallest failure, its mistake and hints."""
