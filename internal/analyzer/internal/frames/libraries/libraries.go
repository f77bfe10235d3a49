// Package libraries lists the Python libraries whose calls the checker follows.
package libraries

import (
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/arrow"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/duckdb"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/pandas"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/polars"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/validators"
)

// All holds the rows of every one.
var All = frames.NewRegistry(arrow.Library, pandas.Library, pandas.NumPy, polars.Library, duckdb.Library,
	validators.Pandera, validators.Dataframely, validators.Patito)
