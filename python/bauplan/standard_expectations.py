"""The standard expectations under Bauplan's name."""

from lakepact.standard_expectations import *  # noqa: F403
