package app

import (
	"context"
	"fmt"

	"github.com/lakepact/lakepact/contract"
)

func (e Env) contractNamed(_ context.Context, name string) (contract.Contract, error) {
	return contract.Contract{}, fmt.Errorf("cannot look up the contract %s: this build has no checker", name)
}
