package dbtfront

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

// The compiled SQL holds the value of each env_var that a tag reads. No message and no cache may repeat it.

// readsEnvironment reports whether some Jinja names env_var, or a variable that the project file takes from one.
func readsEnvironment(text string, vars *properties.Node) bool {
	if strings.Contains(text, "env_var") {
		return true
	}
	isNamed := func(pair properties.Pair) bool {
		return strings.Contains(pair.Value.String(), "env_var") && strings.Contains(text, pair.Key.Text)
	}
	// A variable stands at the top, or under the name of a package or of a dictionary.
	return slices.ContainsFunc(vars.Mapping(), func(pair properties.Pair) bool {
		return isNamed(pair) || slices.ContainsFunc(pair.Value.Mapping(), isNamed)
	})
}

func readingEnvironment(project *dbtproject.Project) macroNames {
	vars := project.Root.Get("vars")
	return callers(project.Manifest, func(macro *dbt.Macro) bool { return readsEnvironment(macro.SQL, vars) })
}

func (d *declarer) mayGiveSecret(t *dbt.Template) bool {
	if !t.NeedsDbt() && t.Fault == nil {
		return false
	}
	_, macro := t.FirstUse(d.readingEnvironment().has)
	return macro != "" || readsEnvironment(d.file.Text, d.project.Root.Get("vars"))
}

// expandedTags lists the places of the tags whose output is taken from the compile.
func expandedTags(c *code) (tags []diag.Span) {
	for _, t := range []*text{c.first, c.later} {
		if t == nil {
			continue
		}
		for _, piece := range t.Pieces {
			if !piece.Exact && !slices.ContainsFunc(t.Mentions, func(m dbt.Mention) bool { return m.Tag == piece.Written.Span }) {
				tags = append(tags, piece.Written.Span)
			}
		}
	}
	return tags
}

// hideSecrets takes the values out of what is known of a query, and whatever may quote a tag's output.
func hideSecrets(body *facts.Inference, c *code, file, template string) {
	const why = "this may depend on an env_var, whose value is not shown"
	tags := expandedTags(c)
	if tags == nil {
		return
	}
	isInTag := func(at diag.Location) bool {
		return slices.ContainsFunc(tags, func(tag diag.Span) bool { return at.File != "" && at.Start <= tag.End && tag.Start <= at.End })
	}
	if i := slices.IndexFunc(body.Problems, func(d diag.Diagnostic) bool { return isInTag(d.Location) }); i >= 0 {
		giveUp(body, body.Problems[i].Location, why)
	}
	if body.Lost != nil && isInTag(body.Lost.At) {
		body.Lost = &facts.Cause{Message: why, At: body.Lost.At}
	}
	body.Hazards = slices.DeleteFunc(body.Hazards, func(h facts.Hazard) bool { return isInTag(h.At) || isInTag(h.Cause.At) })
	hide := func(column *facts.Column) {
		column.Values = facts.Values{}
		if isInTag(column.Cause.At) {
			column.Cause.Message = why
		}
	}
	isNamedByTag := namedByTag(template)
	hideAll := func(table *facts.Table) (lostName bool) {
		shown := slices.DeleteFunc(slices.Clone(table.Columns), isNamedByTag) // They may be an input's.
		lostName = len(shown) < len(table.Columns)
		if lostName {
			*table = facts.Unknown()
		}
		table.Columns = shown
		for i := range shown {
			hide(&shown[i])
		}
		return lostName
	}
	if hideAll(&body.Output) && body.Lost == nil {
		body.Lost = &facts.Cause{Message: why, At: tags[0].In(file)}
	}
	body.Uses = slices.DeleteFunc(body.Uses, func(use facts.Use) bool { return isInTag(use.At) && isNamedByTag(use.Column) })
	for i := range body.Scopes {
		hideAll(&body.Scopes[i].Table)
	}
	for i := range body.Uses {
		hide(&body.Uses[i].Column)
	}
}

// namedByTag picks the columns whose name is neither written in the template nor that of an input's column.
func namedByTag(template string) func(facts.Column) bool {
	template = ident.Fold(template)
	return func(column facts.Column) bool {
		isInput := func(input contract.ColumnRef) bool { return ident.Same(input.Column, column.Name) }
		return !strings.Contains(template, ident.Fold(column.Name)) && !slices.ContainsFunc(column.Sources, isInput)
	}
}
