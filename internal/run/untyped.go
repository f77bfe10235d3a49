package run

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/untyped"
)

// keepUntyped makes a write mark the columns that a step produces without a type, and that
// neither its contract nor the checker gives one. An incremental table's later rows may have values.
func keepUntyped(request *ingest.Request, step *graph.Step, produced []contract.Column) {
	if step.Strategy.Incremental() {
		return
	}
	annotate := request.Annotate
	request.Annotate = func(c contract.Contract) contract.Contract {
		c = annotate(c)
		for _, made := range produced {
			if !pipeline.Holds(made.Type, contract.Null) || isTyped(step, made.Name) {
				continue
			}
			if i := slices.IndexFunc(c.Columns, func(column contract.Column) bool { return column.Name == made.Name }); i >= 0 {
				c.Columns[i].Type = untyped.Like(c.Columns[i].Type, made.Type)
			}
		}
		return c
	}
}

// undeclaredNulls returns the columns that a step produces with no type, and to which its contract gives none.
func undeclaredNulls(step *graph.Step, produced []contract.Column) []contract.Column {
	return slices.DeleteFunc(slices.Clone(produced), func(made contract.Column) bool {
		declared, _ := step.Contract.Column(made.Name)
		return made.Type.Kind != contract.Null || declared.Type.Known()
	})
}

func isTyped(step *graph.Step, name string) bool {
	declared, _ := step.Contract.Column(name)
	inferred := inferredType(step, name)
	return declared.Type.Known() || inferred.Known() && !untyped.In(inferred)
}

func inferredType(step *graph.Step, name string) contract.Type {
	column, _ := contract.Contract{Columns: step.Inferred}.Column(name)
	return column.Type
}
