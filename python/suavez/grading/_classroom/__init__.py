"""A class: downloads in; kept grades, marks, reports and uploads out."""
