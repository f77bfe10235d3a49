package engine

import (
	"math/big"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
)

// A Parameter's Text is the same for equal values, and both DuckDB and Python read it.
type Parameter struct {
	duck.Parameter
	// Declared is the type in the project file.
	Declared string
}

// Ordinal counts a temporal value's days or microseconds from 1970.
func (p Parameter) Ordinal() int64 {
	position, _ := contract.Text(p.Text).Ordinal(contract.Of(p.Kind)) // The project file's parser has accepted it.
	return new(big.Int).Div(position.Num(), position.Denom()).Int64()
}

// Parameters are those that one step uses.
type Parameters []Parameter

// Bound gives the values for DuckDB, which never sees them as text in a query.
func (p Parameters) Bound() []duck.Parameter {
	bound := make([]duck.Parameter, len(p))
	for i, each := range p {
		bound[i] = each.Parameter
	}
	return bound
}
