from bisect import bisect_right


class WaitingRoom:
    def __init__(self, today):
        self.today = today
        self.births = []

    def join(self, birth):
        """Returns how many are ahead."""
        ahead = bisect_right(self.births, self.precedence(birth), key=self.precedence)
        self.births.insert(ahead, birth)
        return ahead

    def serve(self):
        return self.births.pop(0)

    def precedence(self, birth):
        seventh_birthday = (birth.year + 7, birth.month, birth.day)
        if seventh_birthday > (self.today.year, self.today.month, self.today.day):
            return 0, -birth.toordinal()
        return 1, birth.toordinal()
