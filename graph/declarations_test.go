package graph

import (
	"fmt"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// TestJudgementsNeedNoProject calls the rules as another program does, with neither a project nor an editor.
func TestJudgementsNeedNoProject(t *testing.T) {
	column := func(name string, kind contract.Kind, nullable bool) contract.Column {
		return contract.Column{Name: name, Type: contract.Of(kind), Nullable: nullable}
	}
	stored := contract.Contract{Columns: []contract.Column{column("id", contract.String, false), column("note", contract.String, true), column("more", contract.Bool, false)}}
	table := SourceTable("public.t", FromImport, stored, nil, -1)
	schema := &Schema{Name: "S", Fields: []Field{
		{Column: column("id", contract.Int64, false)}, {Column: column("note", contract.String, false)}, {Column: column("absent", contract.Int64, false)},
	}}
	model := &Model{Name: Name{Text: "m"}, Strategy: Replace, Partitions: []Partition{{Column: Name{Text: "absent"}}}}
	for want, found := range map[string][]diag.Diagnostic{
		"map[extra-column:1 missing-column:1 possible-null:1 type-mismatch:1]": JudgeOutput(model, schema, table.Facts).Problems,
		"map[possible-null:1 type-mismatch:1 unknown-column:1]":                JudgeInput(&Input{Projection: schema}, table, table.Facts).Problems,
		"map[invalid-model:1]": JudgePartitions(model, facts.Table{}, nil),
	} {
		counts := map[diag.Rule]int{}
		for _, d := range found {
			counts[d.Rule]++
		}
		if fmt.Sprint(counts) != want {
			t.Errorf("got %v, want %s", counts, want)
		}
	}
}
