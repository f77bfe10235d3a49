"""The results of runs and imports under Bauplan's name."""

from lakepact.results import RunState as RunState
from lakepact.results import TableDataImportState as TableDataImportState
