class WaitingRoom:
    def __init__(self, today):
        self.today = today
        self.waiting = []

    def rank(self, birth):
        days = (self.today - birth).days
        age = self.today.year - birth.year
        if (birth.month, birth.day) > (self.today.month, self.today.day):
            age -= 1
        return (0, days) if age <= 7 else (1, -days)

    def join(self, birth):
        ahead = sum(self.rank(other) <= self.rank(birth) for other in self.waiting)
        self.waiting.insert(ahead, birth)
        return ahead

    def serve(self):
        return self.waiting.pop(len(self.waiting))
