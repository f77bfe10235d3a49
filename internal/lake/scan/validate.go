package scan

import (
	"context"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/runtimecheck"
)

// Validate checks a stored version's rows against a contract.
func Validate(ctx context.Context, w *icetable.Warehouse, version catalog.Validation, c contract.Contract) (runtimecheck.Report, error) {
	stored, err := Load(ctx, w, version.Table)
	if err != nil {
		return runtimecheck.Report{}, err
	}
	var columns []string
	if version.Part != nil {
		columns = c.Names()
	}
	rows, err := Read(ctx, stored, columns, Filter{})
	if err != nil {
		return runtimecheck.Report{}, err
	}
	defer rows.Release()
	return runtimecheck.Validate(ctx, c, rows, runtimecheck.Options{Table: version.Table.Name, Referenced: Referenced(w, version.Lookup)})
}

// Validate implements catalog.Files.
func (f Files) Validate(ctx context.Context, version catalog.Validation) error {
	c := version.Table.Contract
	if version.Part != nil {
		c = *version.Part
	}
	report, err := Validate(ctx, f.Warehouse, version, c)
	if err != nil || !report.Failed() {
		return err
	}
	var messages []string
	for _, violation := range report.Violations {
		if !violation.Warn {
			messages = append(messages, violation.Message)
		}
	}
	return catalog.Incompatible(strings.Join(messages, "; "))
}
