package ide

import (
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/source"
)

// Previewable is a model, or one of its CTEs, whose rows can be asked for.
type Previewable struct {
	Model, CTE string
	// At is where an editor offers it.
	At diag.Span
	// whole is its definition.
	whole diag.Span
}

// Previewables lists those of a file, each model before its CTEs. dbt's models have none, since dbt runs them.
func (w Workspace) Previewables(file string) (found []Previewable) {
	s, ok := w.document(file)
	if !ok || s.project.Project().Loose != nil {
		return nil
	}
	for _, model := range s.project.Models(s.path) {
		if !model.IsDbt() && !model.Expectation {
			found = append(found, s.previewables(model)...)
		}
	}
	return found
}

func (s document) previewables(model *analyzer.Checked) []Previewable {
	name := model.Name.Text
	if model.Language == source.Python {
		return []Previewable{{Model: name, At: diag.Span{Start: model.Whole.Start, End: model.Whole.Start}, whole: model.Whole.Span}}
	}
	tree := s.project.ParseAs(s.path, s.text)
	start := tree.Outline.Statement.Start
	found := []Previewable{{Model: name, At: diag.Span{Start: start, End: start}, whole: diag.Span{End: len(s.text)}}}
	for _, cte := range tree.NamedQueries() {
		found = append(found, Previewable{name, cte.Name.Text, cte.Name.Span, cte.Whole})
	}
	return found
}

// PreviewablesAt gives the model around an offset, and then the CTE there, if there is one.
func (w Workspace) PreviewablesAt(file string, offset int) (found []Previewable) {
	for _, each := range w.Previewables(file) {
		if each.whole.Contains(offset) {
			found = append(found, each)
		}
	}
	return found
}
