package analyzer

import (
	"encoding/hex"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
)

// fingerprint digests a step's code and contract. Catalogs store it, so its parts are listed here in a fixed order, and
// a new one counts only where it is set. Any other change makes every model run again.
func fingerprint(c *Checked, step *graph.Step) string {
	declared := step.Contract
	columns := slices.Concat(declared.Columns, step.Inferred)
	for i := range columns {
		columns[i].Place = ""
		columns[i].Nullable = columns[i].Nullable || i >= len(declared.Columns)
	}
	parts := []any{declared.Name, declared.Doc, partsOfColumns(columns), declared.AllowExtra, declared.MinRows, ""}
	for _, check := range declared.Checks {
		parts = append(parts, check.Name, check.Condition)
	}
	code, promise := c.job.Source.CodeKey, front.KeyOfValue(parts)
	key := front.KeyOf(string(code[:]), string(promise[:]), c.Table)
	return hex.EncodeToString(key[:])
}

func partsOfColumns(columns []contract.Column) []any {
	if columns == nil {
		return nil
	}
	parts := make([]any, len(columns))
	for i, c := range columns {
		parts[i] = []any{c.Name, partsOfType(c.Type), c.Nullable, c.Doc, c.Constraints, c.Lineage, c.Place}
	}
	return parts
}

func partsOfType(t contract.Type) []any {
	parts := []any{t.Kind, t.Precision, t.Scale, t.Size, partsOfColumns(t.Fields), t.Name}
	if t.Untyped {
		parts = append(parts, "untyped")
	}
	return parts
}
