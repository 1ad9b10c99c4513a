from priority import precedence


class WaitingRoom:
    def __init__(self, today):
        self.today = today
        self.line = []

    def join(self, birth):
        mine = precedence(birth, self.today)
        ahead = len([other for other in self.line if precedence(other, self.today) <= mine])
        self.line.insert(ahead, birth)
        return ahead

    def serve(self):
        return self.line.pop(0)
