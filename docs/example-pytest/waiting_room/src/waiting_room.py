class WaitingRoom:
    def __init__(self, today):
        """Nobody is waiting yet."""

    def join(self, birth):
        """Returns how many are ahead."""

    def serve(self):
        """Returns the date of birth of whoever goes next."""
