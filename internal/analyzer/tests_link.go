package analyzer

import (
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rules"
	"github.com/lakepact/lakepact/internal/testfile"
	"github.com/lakepact/lakepact/internal/untyped"
)

// testLinker looks up the names of one test.
type testLinker struct {
	*Snapshot
	file *TestFile
	test *Test
}

func (s *Snapshot) linkTests(parsed *testfile.File) *TestFile {
	f := &TestFile{File: parsed, models: map[string]*Checked{}, tables: map[string]*pipeline.Table{}}
	l := testLinker{Snapshot: s, file: f}
	f.Ours = parsed.IsOurs(func(name string) bool { return l.model(name) != nil })
	for _, written := range parsed.Tests {
		l.test = &Test{Test: written, Problems: slices.Clone(written.Problems)}
		if f.Ours {
			l.link()
		}
		f.Tests = append(f.Tests, l.test)
	}
	return f
}

func (l testLinker) model(name string) *Checked {
	l.file.models[name] = l.Model(name)
	return l.file.models[name]
}

func (l testLinker) table(name string) *pipeline.Table {
	l.file.tables[name] = l.tableEvenIfForgotten(name)
	return l.file.tables[name]
}

func (l testLinker) report(problems ...diag.Diagnostic) {
	for _, d := range problems {
		d.Model = l.test.Model.Text
		l.test.Problems = append(l.test.Problems, d)
	}
}

func (l testLinker) link() {
	t := l.test
	if t.Model.Text != "" {
		l.findSubject()
	}
	l.checkParameters()
	if t.Subject != nil {
		l.listTables()
	}
	for _, given := range t.Given {
		l.give(given)
	}
	if t.Subject == nil {
		return
	}
	if len(t.Problems) == 0 { // What is missing may only be misspelled.
		l.checkWhole()
	}
	for _, table := range t.Tables {
		if table.Given.Key != nil && table.Table != nil {
			l.checkRows(table.Given.Value.Items, table.Table, true)
		}
	}
	l.checkRows(t.Expect, t.Subject.View, false)
	t.Problems = diag.Sort(t.Problems)
}

func (l testLinker) findSubject() {
	name := l.test.Model
	switch model := l.model(name.Text); {
	case model == nil && l.Quarantiner(name.Text) != nil:
		l.report(diag.New(testfile.Invalid, name.At, "%q has the rows that %q sets aside, and is no model", name.Text, l.Quarantiner(name.Text).Name.Text).
			WithHelp("test that model, and expect the rows that it keeps"))
	case model == nil && l.table(name.Text) != nil:
		l.report(diag.New(testfile.Invalid, name.At, "%q is a table that no model of this project makes", name.Text).WithHelp("name a model that reads it"))
	case model == nil:
		var names []string
		for other := range l.AllModels() {
			names = append(names, other.Name.Text)
		}
		l.report(testfile.Suggest(diag.New(diag.UnknownTable, name.At, "there is no model named %q", name.Text), name, names))
	case model.IsDbt():
		l.report(diag.New(testfile.Invalid, name.At, "dbt runs %q, and Lakepact only checks it", name.Text).WithHelp("write one of dbt's unit tests for it"))
	case model.Expectation:
		l.report(diag.New(testfile.Invalid, name.At, "%q is an expectation, which has no rows to compare", name.Text))
	case model.Spark:
		l.report(diag.New(testfile.Invalid, name.At, "%q runs on Spark, and a test runs only on this machine", name.Text).
			WithHelp("try it on a branch, with `lakepact run --dry-run`"))
	default:
		l.test.Subject = model
	}
}

func (l testLinker) checkParameters() {
	for _, given := range l.test.Parameters {
		switch declared := l.Project().Parameter(given.Key.Text); {
		case declared == nil && !l.Project().Broken:
			l.report(rules.NoTestParameter(ruleProject{l.Snapshot}.Settings(), given.Key.Name))
		case declared != nil && given.Value.IsScalar():
			if _, err := declared.Parse(given.Value.Text); err != nil {
				l.report(diag.New(testfile.Invalid, given.Value.At, "%v", err))
			}
		}
	}
}

func (t *Test) position(table string) int {
	return slices.IndexFunc(t.Tables, func(other TestTable) bool { return ident.Same(other.Name, table) })
}

// listTables starts from what the model reads, and follows every References.
func (l testLinker) listTables() {
	t, model := l.test, l.test.Subject
	add := func(name string, table *pipeline.Table, isRead bool) {
		if table != nil {
			name = table.Name
		}
		if name != "" && t.position(name) < 0 {
			t.Tables = append(t.Tables, TestTable{Name: name, Table: table, Read: isRead})
		}
	}
	follow := func(columns []contract.Column) {
		for _, target := range pipeline.Referenced(columns) {
			if target.Table != model.Table {
				add(target.Table, l.table(target.Table), false)
			}
		}
	}
	for i, input := range model.Inputs() {
		if need := model.job.Needs[i]; ident.Same(need.Table, model.Table) {
			add(model.Table, model.View, true)
		} else if input != nil || !need.Optional {
			add(need.Table, input, true)
		}
	}
	if model.Strategy.Incremental() {
		add(model.Table, model.View, false)
	}
	follow(model.View.Contract.Columns)
	for _, input := range model.Model.Inputs {
		if input.Projection != nil {
			follow(input.Projection.Contract().Columns)
		}
	}
	for i := 0; i < len(t.Tables); i++ {
		if table := t.Tables[i].Table; table != nil {
			follow(table.Contract.Columns)
		}
	}
}

// readsAreKnown is false while a model's text is too broken to say what it reads.
func (c *Checked) readsAreKnown() bool {
	hasSyntaxError := slices.ContainsFunc(c.Inference.Problems, func(d diag.Diagnostic) bool { return d.Rule == diag.Syntax })
	hasMissingTable := slices.ContainsFunc(c.problems, func(d diag.Diagnostic) bool { return d.Rule == diag.UnknownTable })
	return !c.Broken && c.Dynamic == "" && !c.job.Source.Declared.Unreadable && !hasSyntaxError && !hasMissingTable
}

func (l testLinker) give(given testfile.Pair) {
	t, name := l.test, given.Key.Name
	i := t.position(l.sources.Qualify(name.Text))
	if i >= 0 && t.Tables[i].Given.Key != nil {
		l.report(diag.New(testfile.Invalid, name.At, "%q is given twice", name.Text).WithRelated(t.Tables[i].Given.Key.At, "first given here"))
		return
	} else if i >= 0 {
		t.Tables[i].Given = given
		return
	}
	var names []string
	for _, table := range t.Tables {
		names = append(names, l.Short(table.Name))
	}
	table := l.table(name.Text)
	switch {
	case t.Subject == nil || !t.Subject.readsAreKnown():
	case table == nil:
		l.report(testfile.Suggest(diag.New(diag.UnknownTable, name.At, "%q reads no table named %q", t.Model.Text, name.Text), name, names))
	default:
		l.report(diag.New(testfile.Invalid, name.At, "%q does not read %q", t.Model.Text, name.Text).
			WithHelp("a test runs one model, so give the tables that this one names"))
	}
	if table != nil {
		t.Tables = append(t.Tables, TestTable{Name: table.Name, Table: table, Given: given})
	}
}

// checkWhole asks for the inputs and the parameters that the model cannot run without.
func (l testLinker) checkWhole() {
	t := l.test
	if !t.Subject.readsAreKnown() {
		return
	}
	var missing []string
	for _, table := range t.Tables {
		if table.Read && table.Given.Key == nil && table.Name != t.Subject.Table {
			missing = append(missing, strconv.Quote(l.Short(table.Name)))
		}
	}
	if len(missing) > 0 {
		l.report(diag.New(testfile.Invalid, t.Model.At, "%q reads %s, which this test does not give", t.Model.Text, english.WordSeries(missing, "and")).
			WithHelp("list the rows of each table under `given:`, with [] for none"))
	}
	for _, name := range l.parameters(t.Subject) {
		isGiven := slices.ContainsFunc(t.Parameters, func(given testfile.Pair) bool { return given.Key.Text == name })
		if declared := l.Project().Parameter(name); declared != nil && !declared.HasDefault && !isGiven {
			l.report(diag.New(testfile.Invalid, t.At, "%q needs the parameter %q, which has no default", t.Model.Text, name).
				WithHelp("give it under `parameters:` in this test"))
		}
	}
}

// checkRows judges the values of an output only by its declared types, since the rows that it returns settle the others.
func (l testLinker) checkRows(rows []*testfile.Node, table *pipeline.Table, isInput bool) {
	columns := make([]contract.Column, len(table.Facts.Columns))
	for i, known := range table.Facts.Columns {
		columns[i].Name = known.Name
		if declared, _ := table.Contract.Column(known.Name); declared.Type.Known() || isInput {
			columns[i].Type = TypeInTests(known.Type)
		}
	}
	var reader testfile.Reader
	reader.Rows(rows, columns, func(key *testfile.Node) {
		if !table.Facts.Open {
			d := diag.NoColumn(key.At, key.Text, l.Short(table.Name))
			l.report(table.Explain(testfile.Suggest(d, key.Name, table.Facts.Names())))
		}
	})
	l.report(reader.Problems...)
}

// TypeInTests gives the type by which a test's values are read, and leaves unknown what those must settle.
func TypeInTests(known contract.Type) contract.Type {
	stored, ok := untyped.ToStored(known).Stored()
	if !ok {
		return contract.Of(contract.String)
	}
	return stored
}
