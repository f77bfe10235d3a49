package analyzer

import (
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rules"
)

// Checked is a model with what was found out about it.
type Checked struct {
	*pipeline.Model
	// Table is its "namespace.name", and Schema its contract or nil.
	Table  string
	Schema *pipeline.Schema
	// View is the output as readers see it.
	View      *pipeline.Table
	Inference facts.Inference

	job *front.Job
	// ownKey stands for all that the inference depends on but the inputs.
	ownKey Key
	view   *front.View
	// made is the inferred output under its declared names. It is unknown if the code has a fault.
	made     facts.Table
	problems []diag.Diagnostic
	proved   int
	proofs   rules.Proofs
	// unknown says why the output is not wholly known, and inherited lists the notes that are due to an input.
	unknown   *facts.Cause
	inherited []rules.Inherited
	// open means that something kept the check from looking at all of it.
	open bool
}

// Inputs gives what a model reads: a function's inputs in order, or each table
// that a query names. One that was not found is nil.
func (c *Checked) Inputs() []*pipeline.Table {
	tables := make([]*pipeline.Table, c.job.Reads)
	for i, input := range c.job.Tables[:len(tables)] {
		if input != nil {
			tables[i] = input.Table
		}
	}
	return tables
}

// Reads lists the tables that a model reads, sorted, whether or not they were found.
func (c *Checked) Reads() (tables []string) {
	for i, need := range c.job.Needs[:c.job.Reads] {
		if c.job.Tables[i] != nil {
			tables = append(tables, c.job.Tables[i].Name)
		} else if need.Table != "" && !need.Optional {
			tables = append(tables, need.Table)
		}
	}
	return sortedSet(tables)
}
