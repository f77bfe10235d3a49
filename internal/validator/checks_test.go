//go:build cgo

package validator_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/internal/validator"
)

func TestASkippedKeyStillNamesRows(t *testing.T) {
	whole := contract.Contract{Columns: []contract.Column{
		{Name: "id", Type: contract.Of(contract.String), Constraints: []contract.Constraint{{Kind: contract.PrimaryKey}}},
		{Name: "n", Type: contract.Of(contract.Int64)},
	}}
	part := rowcheck.Keyed(whole, []contract.Check{{Name: "some", Condition: "n > 0"}})
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.BinaryTypes.String, Nullable: true}, {Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"id": "a", "n": 1}, {"id": null, "n": 1}, {"id": "a", "n": 0}]`))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := array.NewRecordReader(schema, []arrow.RecordBatch{batch, batch})
	if err != nil {
		t.Fatal(err)
	}
	report, err := validator.Validate(t.Context(), part, rows, validator.Options{SkipKeys: true})
	if err != nil || len(report.Violations) != 1 {
		t.Fatalf("got %v, %v", report, err)
	}
	if got := report.Violations[0]; got.Check != "some" || got.Count != 2 || got.Samples[1].Row != 6 || got.Samples[1].Key != "a" {
		t.Errorf("got %+v", got)
	}
}
