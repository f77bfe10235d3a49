package engine

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/runtimecheck"
)

// SampleRows is how many of an expectation's rows are shown.
const SampleRows = 5

// Unmet is an expectation that does not hold, as opposed to a fault that kept it from giving a verdict.
type Unmet struct {
	Message string
	Count   int64
	Samples []runtimecheck.Sample
}

func (u *Unmet) Error() string { return u.Message }

// ExpectNoRows reads the samples from rows, and returns an *Unmet if the job has counted any row by then.
func (j *Job) ExpectNoRows(rows array.RecordReader) error {
	var samples []runtimecheck.Sample
	for rows.Next() {
		batch := rows.RecordBatch()
		for row := range min(int(batch.NumRows()), SampleRows-len(samples)) {
			cells := make([]string, batch.NumCols())
			for i, column := range batch.Columns() {
				cells[i] = fmt.Sprintf("%s=%.300s", batch.ColumnName(i), column.ValueStr(row))
			}
			samples = append(samples, runtimecheck.Sample{Row: int64(len(samples) + 1), Value: strings.Join(cells, ", ")})
		}
	}
	if err := rows.Err(); err != nil || j.Rows.Load() == 0 {
		return err
	}
	message := fmt.Sprintf("the query must return no rows, and returned %d", j.Rows.Load())
	for _, sample := range samples {
		message += fmt.Sprintf("\n  %s", sample.Value)
	}
	return &Unmet{message, j.Rows.Load(), samples}
}
