package validator

import (
	"testing"

	"github.com/lakepact/lakepact/contract"
)

func TestAConstraintWithoutATestIsNotTakenForARange(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("it was given a test")
		}
	}()
	newTest(contract.Constraint{Kind: "positive"}, contract.Of(contract.Float64))
}
