"""`Visits`. The class is in `visits`, and each of its methods hands its work to one module.

`reading/`, `generating` and `live` make a `record` of arrays, and `scenarios/` and `calibration/`
make one record from another. `table`, `statistics`, `plots` and `titles` show a record.
"""
