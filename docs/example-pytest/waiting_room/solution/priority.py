def is_child(birth, today):
    return (birth.year + 7, birth.month, birth.day) > (today.year, today.month, today.day)


def precedence(birth, today):
    return (0, -birth.toordinal()) if is_child(birth, today) else (1, birth.toordinal())
