"""`from_frame`: `frame` takes the columns out, `cells` reads each, and `draft` joins them.

`bad_rows` and the files of doubts find faults in a draft, and `log` decides what comes of those.
"""
