package rules

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// These apply only the rules about one part of a model, and offer no fixes.

// CheckOutput holds what a model produces against its schema, which may be nil.
func CheckOutput(declared *pipeline.Model, schema *pipeline.Schema, inferred facts.Table) Verdict {
	model := *declared
	model.Partitions = nil
	m := &Model{Model: &model, Schema: schema, Body: facts.Inference{Output: inferred}, Sound: true, Excused: true}
	v := checkOutput(m)
	v.Problems = m.found
	return v
}

// CheckInput holds an input's projection and columns= against its table, whose facts after the input's filter are given.
func CheckInput(in *pipeline.Input, table *pipeline.Table, filtered facts.Table) Verdict {
	excused := *table
	excused.Excused, excused.Project = true, ""
	m, need := &Model{Model: &pipeline.Model{}}, &Need{Found: &excused, Input: in, Filtered: filtered}
	checkNeed(m, need)
	return Verdict{Problems: m.found, Unseen: need.unseen()}
}

// CheckPartitions holds partitioned_by against the model's output, and the columns
// that its overwrite_filter reads against partitioned_by.
func CheckPartitions(declared *pipeline.Model, output facts.Table, filtered []contract.ColumnRef) []diag.Diagnostic {
	m := &Model{Model: declared, View: &pipeline.Table{Facts: output}, Overwrite: facts.Inference{Reads: filtered}}
	checkPartitions(m)
	return m.found
}
