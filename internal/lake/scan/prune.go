package scan

import (
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

// With fewer files, opening them all costs less than asking which are needed.
const pruneFrom = 8

// prune drops the files whose partition values alone fail a filter, so that they
// are never opened or fetched. DuckDB evaluates the filter on one row for each
// file, in which any other column is an error; if it meets one, all files stay,
// and it skips row groups by their footers instead. A filter that goes by
// chance is for the rows alone, as it would otherwise drop whole files too.
func (p Part) prune(ctx context.Context, filter Filter) Part {
	if len(p.data) < pruneFrom || strings.TrimSpace(filter.SQL) == "" || filter.ByChance() || len(p.twins()) > 0 {
		return p
	}
	fileColumn, known := uniqueName(), false
	selected := []string{"i AS " + fileColumn}
	for _, field := range p.fields {
		value := "error('not a partition column')"
		if values, ok := p.partitionValues(field); ok {
			value, known = "["+strings.Join(values, ", ")+"][i + 1]", true
		}
		selected = append(selected, stream.Cast(value, icemeta.TypeOf(field.Type))+" AS "+duck.Quote(field.Name))
	}
	if !known {
		return p
	}
	partitions := stream.Source{SQL: fmt.Sprintf("SELECT %s FROM range(%d) files(i)", strings.Join(selected, ", "), len(p.data))}
	rows, err := selectFrom(ctx, partitions, fileColumn, filter, "ORDER BY 1")
	if err != nil {
		return p
	}
	defer rows.Release()
	var needed []iceberg.ManifestEntry
	for rows.Next() {
		for _, position := range rows.RecordBatch().Column(0).(*array.Int64).Int64Values() {
			needed = append(needed, p.data[position])
		}
	}
	if rows.Err() == nil {
		p.data = needed
	}
	return p
}

// partitionValues returns a column's value in each file as SQL text, if every file is partitioned by it.
func (p Part) partitionValues(column iceberg.NestedField) (values []string, ok bool) {
	for _, entry := range p.data {
		id, isPartition := p.table.Metadata().Spec(int(entry.DataFile().SpecID())).Identity(column.ID)
		value, recorded := entry.DataFile().Partition()[id]
		text, ok := literal(value)
		if !isPartition || !recorded || !ok {
			return nil, false
		}
		values = append(values, text)
	}
	return values, true
}

// literal writes the kinds of value whose text is exact.
func literal(value any) (string, bool) {
	switch value := value.(type) {
	case nil:
		return "NULL", true
	case bool, int, int32, int64:
		return fmt.Sprint(value), true
	case string:
		return duck.Literal(value), true
	case iceberg.Date:
		return fmt.Sprintf("DATE '1970-01-01' + (%d)", int32(value)), true
	}
	return "", false
}
