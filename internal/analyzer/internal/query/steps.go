package query

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
)

// withSteps gives an inference the steps of DuckDB's own plan, in which every name
// has been resolved to a position. bound may be nil.
func (q *Query) withSteps(job *front.Job, inference facts.Inference, bound *duck.Bound) facts.Inference {
	if !job.Steps {
		return inference
	}
	var serialized struct{ Plans []any }
	if bound != nil {
		decoder := json.NewDecoder(strings.NewReader(bound.Plan))
		decoder.UseNumber()
		_ = decoder.Decode(&serialized) // It then has no plans.
	}
	if len(serialized.Plans) > 0 {
		inference.Steps = planSteps(nil, facts.Step{}, "", serialized.Plans, q.file)
		if q.doubt(inference) != nil && q.hasPlaces(inference) {
			// The binder may have folded away an expression over a value whose type is a stand-in.
			isDoubt := func(step facts.Step) bool { return step.Kind == facts.Unseen || step.Kind == facts.Text }
			inference.Steps = append(inference.Steps, slices.DeleteFunc(q.nameSteps(inference), isDoubt)...)
		}
		return inference
	}
	if q.hasPlaces(inference) && (q.inWarehouse || knowsAllNames(inference)) {
		inference.Steps = q.nameSteps(inference)
		return inference
	}
	why := cmp.Or(inference.Lost, q.lost("DuckDB gives no plan for this query"))
	if len(inference.Problems) > 0 {
		why = &facts.Cause{Message: inference.Problems[0].Message, At: inference.Problems[0].Location}
	}
	inference.Steps = []facts.Step{{Kind: facts.Unseen, Text: why.Message, At: why.At}}
	return inference
}

// planSteps adds a step for each value in a part of a plan, which takes its kind and place from around.
func planSteps(steps []facts.Step, around facts.Step, key string, part any, file string) []facts.Step {
	switch part := part.(type) {
	case []any:
		for _, item := range part {
			steps = planSteps(steps, around, key, item, file)
		}
	case map[string]any:
		if start, placed := part["query_location"].(json.Number); placed {
			offset, _ := start.Int64()
			around.At = diag.Span{Start: int(offset), End: int(offset)}.In(file)
		}
		for _, key := range slices.Sorted(maps.Keys(part)) {
			if !isLabel(part, key) && !isInstant(part, key) {
				steps = planSteps(steps, around, key, part[key], file)
			}
		}
	default:
		// These hold a constant, the name of a struct's field, and what alias() gives.
		if key == "value" || key == "first" || key == "alias" {
			around.Kind = facts.Value
		}
		around.Text = fmt.Sprint(key, "=", part)
		steps = append(steps, around)
	}
	return steps
}

// isLabel reports whether an entry of a plan's node only names or places something.
func isLabel(node map[string]any, key string) bool {
	switch key {
	case "query_location", "query_location_length", "names", "bound_columns", "input_table_names", "ctename", "table", "qualified_name":
		return true
	case "alias":
		return node["expression_class"] != nil
	}
	return false
}

// isInstant reports whether an entry is the value of a date or a time. Binding may
// have read it from the clock.
func isInstant(node map[string]any, key string) bool {
	t, _ := node["type"].(map[string]any)
	id, _ := t["id"].(string)
	return key == "value" && (id == "DATE" || strings.HasPrefix(id, "TIME"))
}
