package datafile

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

const (
	pandasKey = "pandas"
	// pandasIndex is the column in which pandas saves an index that has no name.
	pandasIndex = "__index_level_0__"
)

// A rangeIndex is evenly spaced integers, which pandas saves in a file's metadata only.
type rangeIndex struct {
	Kind, Name        string
	Start, Stop, Step int64
}

// namedRangeIndex returns nil unless the index has a name that no column has.
func namedRangeIndex(schema *arrow.Schema) *rangeIndex {
	text, _ := schema.Metadata().GetValue(pandasKey)
	var saved struct {
		Levels []rangeIndex `json:"index_columns"`
	}
	if json.Unmarshal([]byte(text), &saved) != nil || len(saved.Levels) != 1 {
		return nil // any other index is saved as columns, and listed by their names
	}
	index := &saved.Levels[0]
	taken := slices.ContainsFunc(schema.Fields(), func(f arrow.Field) bool { return strings.EqualFold(f.Name, index.Name) })
	if index.Kind != "range" || index.Name == "" || index.Step == 0 || taken {
		return nil
	}
	return index
}

func (x *rangeIndex) length() int64 {
	if x.Step < 0 {
		return max(0, (x.Stop-x.Start+x.Step+1)/x.Step)
	}
	return max(0, (x.Stop-x.Start+x.Step-1)/x.Step)
}

func (x *rangeIndex) values(from, n int64) arrow.Array {
	out := array.NewInt64Builder(memory.DefaultAllocator)
	for row := range n {
		out.Append(x.Start + (from+row)*x.Step)
	}
	return out.NewArray()
}

// addIndex leaves the index out if the rows were filtered after pandas saved them, since the metadata stays as it was.
func (t *columnarTable) addIndex(ctx context.Context, index *rangeIndex, implied *implied) error {
	rows, _, err := t.count(ctx)
	switch {
	case err != nil:
		return err
	case rows != index.length():
		implied.report.add(t.in, "the pandas index %q is left out, because it has %s for %s", index.Name, count(index.length(), "value"), count(rows, "row"))
	case implied.admit(t.in, index.Name, "the pandas index"):
		t.index, t.arrow = index, arrow.NewSchema(append(t.arrow.Fields(), arrow.Field{Name: index.Name, Type: arrow.PrimitiveTypes.Int64}), nil)
	}
	return nil
}
