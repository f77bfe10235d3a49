package rewrite

import (
	"maps"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/sql"
)

// OutputName gives the edits that make some code give its output column another name, or none where another
// name's meaning could change. The job has been followed in detail, and at is what makes the column.
func OutputName(s *front.Sources, job *front.Job, at diag.Location, from, to string) []diag.Edit {
	uses, standsAlone := usesOfOutput(job.Body, at, from)
	isMadeHere := slices.ContainsFunc(uses, func(use facts.Use) bool { return use.Defines })
	made, _ := job.Body.Output.Column(from)
	switch {
	case !standsAlone:
	case job.Language == source.SQL && isMadeHere:
		return renamedAlias(job, uses, to)
	case job.Language == source.SQL && made.Expr.File != "" && made.Expr == made.At:
		return addedAlias(job, made.At, from, to)
	case job.Language == source.Python && isMadeHere:
		return renamedInPython(s, job, uses, from, to)
	}
	return nil
}

// usesOfOutput follows an output's name back through the code. That of a function which is no model is found by its place.
// The name stands alone unless a join or a union pairs it with a column that must keep it.
func usesOfOutput(body facts.Inference, at diag.Location, name string) (uses []facts.Use, standsAlone bool) {
	origins := map[diag.Location]bool{}
	for _, use := range body.Uses {
		if use.Column.Name == name && use.Origin.File != "" && use.At.File == at.File && at.Contains(use.At.Start) {
			origins[use.Origin] = true
		}
	}
	for _, ties := range slices.Backward(body.Places.Alike) {
		if !slices.ContainsFunc(ties, func(tie facts.Tie) bool { return tie.Output == name || origins[tie.Origin] }) {
			continue
		}
		for _, tie := range ties {
			if tie.Origin.File == "" {
				return nil, false
			}
			origins[tie.Origin] = true
		}
	}
	others := map[diag.Location]bool{}
	for _, use := range body.Uses {
		if use.Output != name && !origins[use.Origin] {
			others[use.At] = true
		} else if !slices.ContainsFunc(uses, func(kept facts.Use) bool { return kept.At == use.At }) {
			uses = append(uses, use)
		}
	}
	return uses, !slices.ContainsFunc(uses, func(use facts.Use) bool { return others[use.At] })
}

// aliasing is what decides whether a query's item can take another name.
type aliasing struct {
	// keys has the folded names, by place, for which an alias wins over a column, as in ORDER BY.
	keys map[diag.Location]string
	// items are those of the SELECTs that give the query's result, which no other SELECT reads.
	items   []diag.Location
	isUnion bool
}

func aliasingOf(job *front.Job) aliasing {
	a, code := aliasing{keys: map[diag.Location]string{}}, job.Source.Code
	tree := sql.Parse(code.Text, job.Source.Dialect)
	var preferring []diag.Span
	tree.Inspect(func(node any) {
		switch node := node.(type) {
		case *sql.Query:
			for _, key := range slices.Concat(node.Orders, node.DistinctOn, []*sql.Expr{node.Having}) {
				// Spark prefers an alias inside an expression too.
				if key != nil && (key.Class == sql.Column || tree.Dialect == sql.Spark) {
					preferring = append(preferring, key.Span)
				}
			}
		case *sql.Expr:
			if node.Class == sql.Column && len(node.Path) == 1 && slices.ContainsFunc(preferring, func(key diag.Span) bool { return key.Contains(node.Span.Start) }) {
				at, _ := code.Locate(node.Path[0].Span)
				a.keys[at] = sql.Fold(node.Path[0].Text)
			}
		}
	})
	for pending := []*sql.Query{tree.Root}; len(pending) > 0 && pending[0] != nil; pending = append(pending[1:], pending[0].Branches...) {
		a.isUnion = a.isUnion || len(pending[0].Branches) > 0
		for _, item := range pending[0].Select {
			at, _ := code.Locate(item.Whole())
			a.items = append(a.items, at)
		}
	}
	return a
}

func (a aliasing) hasKey(name string) bool {
	return slices.Contains(slices.Collect(maps.Values(a.keys)), sql.Fold(name))
}

func (a aliasing) isInResult(at diag.Location) bool {
	return slices.ContainsFunc(a.items, func(item diag.Location) bool { return item.Contains(at.Start) })
}

func renamedAlias(job *front.Job, uses []facts.Use, to string) (edits []diag.Edit) {
	a := aliasingOf(job)
	if a.hasKey(to) {
		return nil
	}
	mayBeTaken := slices.ContainsFunc(job.Body.Scopes, func(scope facts.Scope) bool {
		return scope.Table.Open || slices.ContainsFunc(scope.Table.Columns, func(c facts.Column) bool { return sql.SameName(c.Name, to) })
	})
	for _, use := range uses {
		keepsMeaning := a.keys[use.At] != "" || use.Defines && a.isInResult(use.At)
		if mayBeTaken && !keepsMeaning {
			return nil
		}
		edits = append(edits, diag.Edit{Location: use.At, Text: job.Source.Dialect.Spell(to)})
	}
	return edits
}

func addedAlias(job *front.Job, at diag.Location, from, to string) []diag.Edit {
	if a := aliasingOf(job); a.hasKey(to) || !a.isInResult(at) || a.isUnion && a.hasKey(from) {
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
