package frames

import (
	"maps"

	"github.com/lakepact/lakepact/internal/facts"
)

var IsIdentifier = isIdentifier

// Follow is Infer that lets a panic through. used, if set, hears of each row that is applied.
func Follow(request Request, used func(row string)) facts.Inference {
	in := newInterpreter(request)
	in.used = used
	return in.infer()
}

func (reg *Registry) Rows() map[string]Operation { return maps.Clone(reg.rows) }
