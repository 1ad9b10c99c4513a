from bisect import bisect_right

from priority import precedence


class WaitingRoom:
    def __init__(self, today):
        self.order = lambda birth: precedence(birth, today)
        self.births = []

    def join(self, birth):
        ahead = bisect_right(self.births, self.order(birth), key=self.order)
        self.births.insert(ahead, birth)
        return ahead

    def serve(self):
        return self.births.pop(0)
