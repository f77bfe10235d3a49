package ingest_test

import (
	"slices"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

func TestTheStateListsTheColumnsThatMayTakeAnyType(t *testing.T) {
	l := newLake(t)
	columns := []contract.Column{idKey}
	for _, name := range []string{"open", "typed", "used", "part"} {
		columns = append(columns, optional(column(name, contract.String)))
	}
	recording := func(r *ingest.Request) { r.Retypable = []string{"open", "used", "part"} }
	whole := l.write("SELECT range AS id, NULL AS open, NULL AS typed, if(range = 3, 'a', NULL) AS used, NULL AS part FROM range(9)",
		declaring(columns...), recording, by("part"))
	for _, table := range []*icetable.Table{whole, l.deleteWhere(whole, "id = 0")} {
		if state := must(scan.State(l.ctx, table)); !slices.Equal(state.Retypable, []string{"open"}) {
			t.Errorf("with %d rows, they are %q", state.Rows, state.Retypable)
		}
	}
}
