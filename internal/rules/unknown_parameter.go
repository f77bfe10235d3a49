package rules

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

const unknownParameter diag.Rule = "unknown-parameter"

var _ = register(Rule{
	Name: unknownParameter, Level: diag.Error,
	Summary:     "A parameter is not declared in the project file.",
	Explanation: "Declare it under `parameters:`, with its type.",
	Example:     "-- report.sql --\nSELECT 1 AS id WHERE 1 > $floor\n",
	model:       checkParameters,
})

func checkParameters(m *Model) {
	if len(m.Arguments)+len(m.Parameters) == 0 {
		return
	}
	project := m.Project.Settings()
	for _, argument := range m.Arguments {
		if name := argument.Parameter; name.Text != "" && !slices.Contains(project.Parameters, name.Text) {
			noParameter(m, name, diag.Verbatim)
		}
	}
	for _, name := range m.Parameters {
		switch {
		case slices.ContainsFunc(project.Parameters, func(declared string) bool { return ident.Same(declared, name.Text) }):
		case strings.Trim(name.Text, "0123456789") == "" && !project.Broken:
			m.report(diag.New(unknownParameter, name.At, "a parameter needs a name").
				WithHelp("write it like $since, and declare it under `parameters:` in %s", project.File))
		default:
			noParameter(m, name, func(nearest string) string { return "$" + sql.Spell(nearest) })
		}
	}
}

func noParameter(m *Model, name pipeline.Name, spell func(string) string) {
	if !name.Exact {
		spell = nil
	}
	if project := m.Project.Settings(); !project.Broken {
		m.report(diag.New(unknownParameter, name.At, "there is no parameter named %q", name.Text).
			WithHelp("declare it under `parameters:` in %s", project.File).Suggest(name.Text, project.Parameters, spell))
	}
}
