"""What a student is told, whatever the kind of exercise. `judgement.py` has the whole of it."""
