//go:build !cgo

package validator

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/validator/checklist"
)

// A program that is built without cgo can validate all but row checks.
func openConditions(_ context.Context, _ *arrow.Schema, _ []contract.Column, checks []checklist.Check) (conditions, error) {
	return nil, checklist.Cannot(checks[0].Check, errors.New("that takes DuckDB; build this program with CGO_ENABLED=1"))
}
