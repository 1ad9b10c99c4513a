"""Importing this has Hypothesis sort all of Unicode, which no student's time should pay for."""

from hypothesis import strategies

strategies.text().validate()
strategies.characters(categories=["L"]).validate()
