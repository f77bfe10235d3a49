package rewrite

import (
	"maps"
	"slices"

	"github.com/lakepact/lakepact/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/sql"
)

// OutputName gives the edits that make some code give its output column another name, or none where another
// name's meaning could change. The job has been followed in detail, and at is what makes the column.
func OutputName(s *front.Sources, job *front.Job, at diag.Location, from, to string) []diag.Edit {
	uses := usesOfOutput(job.Body.Uses, at, from)
	isMadeHere := slices.ContainsFunc(uses, func(use facts.Use) bool { return use.Defines })
	made, _ := job.Body.Output.Column(from)
	switch {
	case job.Language == source.SQL && isMadeHere:
		return renamedAlias(job, uses, to)
	case job.Language == source.SQL && made.Expr.File != "" && made.Expr == made.At:
		return addedAlias(job, made.At, to)
	case job.Language == source.Python && isMadeHere:
		return renamedInPython(s, job, uses, from, to)
	}
	return nil
}

// usesOfOutput follows an output's name back through the code. That of a function which is no model is found by its place.
func usesOfOutput(all []facts.Use, at diag.Location, name string) []facts.Use {
	var origin diag.Location
	for _, use := range all {
		if use.Column.Name == name && use.At.File == at.File && at.Contains(use.At.Start) {
			origin = use.Origin
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(use facts.Use) bool { return use.Output != name && (origin.File == "" || use.Origin != origin) })
}

// orderKeys has the places of the bare names in the query's last ORDER BY, where an alias wins over a column.
func orderKeys(job *front.Job) map[diag.Location]string {
	keys, code := map[diag.Location]string{}, job.Source.Code
	if root := sql.Parse(code.Text, job.Source.Dialect).Root; root != nil {
		for _, key := range root.Orders {
			if key.Class == sql.Column && len(key.Path) == 1 {
				at, _ := code.Locate(key.Path[0].Span)
				keys[at] = sql.Fold(key.Path[0].Text)
			}
		}
	}
	return keys
}

func renamedAlias(job *front.Job, uses []facts.Use, to string) (edits []diag.Edit) {
	keys := orderKeys(job)
	isTaken := slices.ContainsFunc(job.Body.Scopes, func(scope facts.Scope) bool {
		return slices.ContainsFunc(scope.Table.Columns, func(c facts.Column) bool { return sql.SameName(c.Name, to) })
	})
	for _, use := range uses {
		if isTaken && !use.Defines && keys[use.At] == "" {
			return nil
		}
		edits = append(edits, diag.Edit{Location: use.At, Text: job.Source.Dialect.Spell(to)})
	}
	if slices.Contains(slices.Collect(maps.Values(keys)), sql.Fold(to)) {
		return nil
	}
	return edits
}

func addedAlias(job *front.Job, at diag.Location, to string) []diag.Edit {
	if slices.Contains(slices.Collect(maps.Values(orderKeys(job))), sql.Fold(to)) {
		return nil
	}
	return []diag.Edit{diag.Insert(at.File, at.End, " AS "+job.Source.Dialect.Spell(to))}
}

// renamedInPython changes only the function's own text, since others may share a helper or a constant.
func renamedInPython(s *front.Sources, job *front.Job, uses []facts.Use, from, to string) (edits []diag.Edit) {
	madeUntil := len(job.Source.Text)
	for _, use := range uses {
		if use.At.File != job.File || !job.Whole.Contains(use.At.Start) || s.TextAt(use.At) != from {
			return nil
		}
		if use.Defines {
			madeUntil = min(madeUntil, max(use.At.End, use.Column.At.End))
		}
		edits = append(edits, diag.Edit{Location: use.At, Text: to})
	}
	// The column would replace one of the new name, which later code may want.
	isWanted := slices.ContainsFunc(job.Body.Uses, func(use facts.Use) bool { return use.Column.Name == to && use.At.Start > madeUntil })
	if isWanted || attribute(to, nil) != to {
		return nil
	}
	return edits
}
