"""`Visits`. The class is in `visits`, and each of its methods hands its work to one module.

`reading/`, `generating` and `live` make a `record` of arrays, and `scenarios/` replays one.
`calibration/` fits a `model` to a record, and `what_ifs/` puts questions to both. `table`,
`statistics`, `plots` and `titles` show a record.
"""
