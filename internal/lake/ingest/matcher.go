package ingest

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/validator"
)

// rowMatcher tells which rows of each batch match a delete_when. It binds that to the first batch's columns.
type rowMatcher struct {
	ctx        context.Context
	filter     scan.Filter
	conditions *stream.Conditions
}

func (m *rowMatcher) match(batch arrow.RecordBatch) (rows []int, err error) {
	if m.conditions == nil {
		stays := []string{m.filter.Not().SQL}
		m.conditions, err = stream.NewConditions(m.ctx, batch.Schema(), validator.ColumnsOf(batch.Schema()), stays, m.filter.Params...)
	}
	var found [][]int
	if err == nil {
		found, err = m.conditions.Breaking(batch)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot judge delete_when = %s: %w", m.filter.SQL, err)
	}
	return found[0], nil
}

func (m *rowMatcher) close() {
	if m.conditions != nil {
		m.conditions.Close()
	}
}
