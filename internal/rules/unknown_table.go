package rules

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

var _ = register(Rule{
	Name: diag.UnknownTable, Level: diag.Error,
	Summary:     "A table's name matches no model, no `files:` entry, and no table in the catalog at the chosen ref.",
	Explanation: "Check the spelling, the namespace and `--ref`. With a lock file, run `lakepact lock` after you start to read a new source. An entry in dbt's YAML that names no model is a warning.",
	Example:     projectWithOrders + "-- report.sql --\nSELECT id FROM ordres\n",
	need: func(m *Model, need *Need) {
		if need.isMissing() && knowsTables(m.Project.Settings(), need.Ref) {
			m.report(noTable(m, need.Need))
		}
	},
	claim: checkOwnerTable,
})

func (n *Need) isMissing() bool { return n.Found == nil && n.Table != "" && !n.Optional }

// knowsTables reports whether a table that was not found at a ref is surely not there.
func knowsTables(project Settings, ref string) bool {
	return !project.Broken && (project.HasLake || project.HasFiles && ref == "")
}

func checkOwnerTable(m *Model, claim *Claim) {
	if !claim.NoOwner || !knowsTables(m.Project.Settings(), "") {
		return
	}
	if _, isSchema := meansSchema(m, claim.Owner.Text); !isSchema {
		m.report(noTable(m, claim.need(m)))
	}
}

func (c *Claim) need(m *Model) pipeline.Need {
	return pipeline.Need{Table: pipeline.Qualify(m.Project.Settings().Namespace, c.Owner.Text), At: c.Owner.At}
}

// noTable suggests the nearest of the tables and the query's own names.
func noTable(m *Model, need pipeline.Need) diag.Diagnostic {
	project := m.Project.Settings()
	short := project.short(need.Table)
	if need.Ref != "" {
		return diag.New(diag.UnknownTable, need.At, "there is no table %q at the ref %q", short, need.Ref)
	}
	d := diag.New(diag.UnknownTable, need.At, "there is no model or table named %q", short).WithHelp("define it as a model, list it under `files:`, or import it")
	if slices.ContainsFunc(m.LocalNames, func(name string) bool { return sql.SameName(name, short) }) {
		return d.WithHelp("a WITH query can be read only after its definition, or by itself under WITH RECURSIVE")
	}
	names, bare := append(slices.Clip(m.Project.TableNames()), m.LocalNames...), pipeline.Bare(need.Table)
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, bare) && pipeline.Bare(name) == bare }); i >= 0 {
		return d.WithHelp("did you mean %q?", names[i])
	}
	switch {
	case need.AnyCase:
		return d.Suggest(short, names, spellTable)
	case pipeline.Qualify(project.Namespace, m.textAt(need.At)) == need.Table:
		return d.Suggest(short, names, diag.Verbatim)
	}
	return d.Suggest(short, names, nil)
}

func spellTable(table string) string {
	parts := strings.SplitN(table, ".", 2)
	for i, part := range parts {
		parts[i] = sql.Spell(part)
	}
	return strings.Join(parts, ".")
}
