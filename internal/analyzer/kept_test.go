package analyzer

import (
	"slices"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
)

// The test's lake cannot say what a model has stored, so the present query speaks only for a table that it replaces.
func TestUnseenStoredRowsProveNothing(t *testing.T) {
	const reader = `-- lakepact: column note: Annotated[String, Enum("new")]
-- lakepact: column n: Annotated[Int32, Range(max=10)]
-- lakepact: column items: list[Int32]
SELECT note, n, items FROM log`
	isFault := func(d diag.Diagnostic) bool { return d.Rule != diag.Unchecked }
	for options, want := range map[string]int{
		"REPLACE": 5,
		"APPEND":  0,
		"MERGE":   0,
		"OVERWRITE_PARTITIONS\n-- lakepact: partitioned_by = id\n-- lakepact: overwrite_filter = id = 1": 0,
	} {
		log := "-- lakepact: materialization_strategy = " + options + "\n-- lakepact: extra = allow\n" + keyColumn +
			"SELECT 1 AS id, 'new' AS note, 5 AS n, [1] AS items"
		alone := mustCheck(t, testSetup(""), map[string]string{"log.sql": log}).Summary()
		s := mustCheck(t, testSetup(""), map[string]string{"log.sql": log, "reader.sql": reader})
		both := s.Summary()
		if got := both.Proved + both.ConstraintsProved - alone.Proved - alone.ConstraintsProved; got != want || slices.ContainsFunc(s.Diagnostics(), isFault) {
			t.Errorf("%s: %d of the reader's columns and constraints are proved, want %d: %v", options, got, want, s.Diagnostics())
		}
	}
}
