"""The client's results under Bauplan's name."""

from lakepact.results import *  # noqa: F403
