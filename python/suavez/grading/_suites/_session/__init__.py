"""The code that runs beside a student's module, in the sandbox. Start at `plugin.py`.

There this package is `_session` and the launcher's is `_inside`. Nothing else of suavez exists.
"""
