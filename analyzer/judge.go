package analyzer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

// judge applies the rules to a model whose code has been followed. It is cheap,
// and unlike the inference it may point into other files, so it is not cached.
func (s *Snapshot) judge(t *task) *Checked {
	c := &Checked{Model: t.Model, Table: t.table, Schema: t.schema, Inference: t.Body}
	c.model, c.inputs, c.filters, c.volatileFilter = t.model, t.inputs, t.Filters, t.VolatileFilter
	if t.inferred() {
		c.view = newView(withKeptRows(t.output(), s.keptBy(t.model)), Key{})
	} else {
		c.view = s.views[t.node]
	}
	c.View = c.view.Table
	c.problems = slices.Concat(s.judgeWants(t), s.judgeParameters(t), s.judgeInputs(t), s.explained(t, t.Body.Problems))
	sound := len(t.Body.Problems) == 0 && !t.Broken && !t.file.declared.Unreadable
	if c.made = facts.Unknown(); sound {
		c.made = facts.Table{Columns: pipeline.Spelled(t.Model, t.schema, t.Body.Output), Open: t.Body.Output.Open}
	}
	c.partly = !sound || t.excused() || t.Body.Lost != nil
	if sound && !t.Expectation {
		verdict := graph.JudgeOutput(t.Model, t.schema, t.Body.Output)
		c.proved = verdict.Proved
		c.problems = slices.Concat(c.problems, verdict.Problems, t.unchecked(verdict.Unseen), t.unproved(verdict), t.Overwrite.Problems,
			graph.JudgePartitions(t.Model, c.View.Facts, t.Overwrite.Reads), s.breakingChanges(c), judgeKeptRows(t.Model, t.schema, c.made, s.keptBy(t.model)))
	} else if sound {
		c.problems = append(c.problems, t.unchecked(nil)...)
	}
	for i := range c.problems {
		if c.problems[i].Model = t.Name.Text; i < graph.MostAdvised {
			c.problems[i] = s.withFixes(c, c.problems[i])
		}
	}
	return c
}

// explained adds to each unknown column the place where its table's columns are declared.
func (s *Snapshot) explained(t *task, problems []diag.Diagnostic) []diag.Diagnostic {
	if t.file.declared.Unreadable {
		return nil
	}
	problems = slices.Clone(problems)
	for i, d := range problems {
		for _, input := range t.inputs[:t.reads] {
			if input != nil && d.Rule == diag.UnknownColumn && len(d.Related) == 0 && strings.HasPrefix(d.Message, fmt.Sprintf("%q ", pipeline.Bare(input.Name))) {
				problems[i] = input.Explain(d)
			}
		}
	}
	return problems
}

func (s *Snapshot) judgeWants(t *task) (out []diag.Diagnostic) {
	references := t.references()
	for i, w := range t.wants {
		switch input := t.inputs[i]; {
		case w.table == "" || w.unsure:
		case input == nil:
			out = append(out, s.unknownTable(w, t.file.outline.CTEs...)...)
		case i >= t.reads:
			out = append(out, t.judgeReference(references[i-t.reads], input)...)
		case s.links.nodes[t.node].targets[i] == t.node && !t.mayReadItself():
			out = append(out, diag.New(diag.Cycle, w.at, "%q reads itself", t.Name.Text).
				WithHelp("only an APPEND or OVERWRITE_PARTITIONS model with a contract may; to read a source of the same name, rename the model"))
		case s.isOrphan(w, input):
			out = append(out, diag.New(diag.OrphanedInput, w.at, "%q was published by this project, but no model or file makes it any more", s.Short(input.Name)).
				WithHelp("its rows will never change; read the model that took its place, or bring it back"))
		}
	}
	return out
}

// isOrphan reports whether an input is a table that this project published, and has stopped making.
// A run into another namespace may read what the same models published in the usual one.
func (s *Snapshot) isOrphan(w want, input *view) bool {
	if w.ref != "" || input.Project == "" || input.Project != s.setup.Project.Name {
		return false
	}
	here := s.qualify(pipeline.Bare(input.Name))
	return s.maker(here, true) == outside && s.dataFile(here, true) == nil
}

// unknownTable suggests the nearest of the tables and the query's own names.
func (s *Snapshot) unknownTable(w want, local ...string) []diag.Diagnostic {
	project := s.setup.Project
	switch {
	case project.Broken:
		return nil
	case !s.setup.Lake.Known() && (len(project.Files) == 0 || w.ref != ""):
		return []diag.Diagnostic{diag.New(diag.NoCatalog, w.at, "there is no catalog, so source tables such as %q are not checked", s.Short(w.table)).
			WithHelp("import the tables, list them under `files:`, name a catalog with --catalog, or commit a lakepact.lock")}
	case w.ref != "":
		return []diag.Diagnostic{diag.New(diag.UnknownTable, w.at, "there is no table %q at the ref %q", s.Short(w.table), w.ref)}
	}
	names, bare := append(s.links.shortNames(), local...), pipeline.Bare(w.table)
	spell := diag.Verbatim
	if written, _ := s.Text(w.at.File); w.anyCase {
		spell = spellTable
	} else if s.qualify(written[w.at.Start:w.at.End]) != w.table {
		spell = nil
	}
	d := diag.New(diag.UnknownTable, w.at, "there is no model or table named %q", s.Short(w.table)).
		WithHelp("define it as a model, list it under `files:`, or import it")
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, bare) && pipeline.Bare(name) == bare }); i >= 0 {
		return []diag.Diagnostic{d.WithHelp("did you mean %q?", names[i])}
	}
	return []diag.Diagnostic{d.Suggest(s.Short(w.table), names, spell)}
}

func spellTable(table string) string {
	parts := strings.SplitN(table, ".", 2)
	for i, part := range parts {
		parts[i] = sql.Spell(part)
	}
	return strings.Join(parts, ".")
}

func (t *task) judgeReference(reference pipeline.Reference, target *view) []diag.Diagnostic {
	column, ok := target.Facts.Column(reference.Column.Text)
	if !ok && !target.Facts.Open {
		return []diag.Diagnostic{target.NoColumn(reference.Column)}
	}
	for _, field := range t.schema.Fields {
		if ok && slices.Contains(field.References, reference) && !field.Type.Kind.IsNested() &&
			contract.Cast(field.Type, column.Type) == contract.Refused && contract.Cast(column.Type, field.Type) == contract.Refused {
			return []diag.Diagnostic{diag.New(diag.TypeMismatch, reference.Column.At, "column %q is %s, but references %q of %q, which is %s",
				field.Name, field.Type, column.Name, pipeline.Bare(target.Name), column.Type).WithRelated(target.Declaration(column.Name), "it comes from here")}
		}
	}
	return nil
}

func (s *Snapshot) judgeParameters(t *task) (out []diag.Diagnostic) {
	for _, argument := range t.Arguments {
		if name := argument.Parameter; name.Text != "" && s.setup.Project.Parameter(name.Text) == nil {
			out = append(out, s.unknownParameter(name, "")...)
		}
	}
	if len(t.file.outline.Faults) == 0 {
		out = append(out, s.unknownParameters(t.File, t.file.outline)...)
	}
	return out
}

func (s *Snapshot) unknownParameters(file string, outline sql.Outline) (out []diag.Diagnostic) {
	seen := map[string]bool{}
	for _, used := range outline.Parameters {
		if !seen[used.Name] && s.sqlParameter(used.Name) == nil {
			seen[used.Name] = true
			out = append(out, s.unknownParameter(pipeline.Name{Text: used.Name, At: used.Span.In(file), Exact: true}, "$")...)
		}
	}
	return out
}

func (s *Snapshot) unknownParameter(name pipeline.Name, prefix string) []diag.Diagnostic {
	if s.setup.Project.Broken {
		return nil
	}
	if prefix != "" && strings.Trim(name.Text, "0123456789") == "" {
		return []diag.Diagnostic{diag.New(diag.UnknownParameter, name.At, "a parameter needs a name").
			WithHelp("write it like $since, and declare it under `parameters:` in %s", s.setup.Project.File)}
	}
	var names []string
	for _, parameter := range s.setup.Project.Parameters {
		names = append(names, parameter.Name.Value)
	}
	spell := diag.Verbatim
	if prefix != "" {
		spell = func(nearest string) string { return prefix + sql.Spell(nearest) }
	}
	if !name.Exact {
		spell = nil
	}
	return []diag.Diagnostic{diag.New(diag.UnknownParameter, name.At, "there is no parameter named %q", name.Text).
		WithHelp("declare it under `parameters:` in %s", s.setup.Project.File).Suggest(name.Text, names, spell)}
}

func (s *Snapshot) judgeInputs(t *task) (out []diag.Diagnostic) {
	for i := range t.Inputs {
		in, table := &t.Inputs[i], t.inputs[i]
		var verdict graph.Verdict
		if table != nil {
			verdict = graph.JudgeInput(in, table.Table, t.filtered(i, table))
			out = append(out, verdict.Problems...)
		}
		if len(verdict.Unseen) > 0 && !table.Excused {
			out = append(out, diag.New(diag.Unchecked, in.ProjectionAt, "the projection's %s left to the run: %q is not wholly known before it",
				columnsAre(verdict.Unseen), pipeline.Bare(table.Name)).WithHelp("give %q a contract", pipeline.Bare(table.Name)))
		}
		if i >= len(t.Filters) {
			continue
		}
		for _, d := range s.explained(t, t.Filters[i].Problems) {
			if !slices.ContainsFunc(verdict.Problems, func(said diag.Diagnostic) bool { return said.Rule == d.Rule && said.Column == d.Column }) {
				out = append(out, d)
			}
		}
	}
	return out
}
