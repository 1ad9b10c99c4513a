def is_child(birth, today):
    had_birthday = (today.month, today.day) >= (birth.month, birth.day)
    age = today.year - birth.year - (0 if had_birthday else 1)
    return age <= 7


def precedence(birth, today):
    days = (today - birth).days
    if is_child(birth, today):
        return 0, days
    return 1, -days
