package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/workspace"
)

// DescribeResult is a table's contract.
type DescribeResult struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	Doc     string `json:"doc"`
	Ref     string `json:"ref"`
	// Source is the file that defines it, if any does, and Line where in that.
	Source string `json:"source,omitempty"`
	Line   int    `json:"line,omitempty"`
	// MetadataLocation is that of the published table, if there is one.
	MetadataLocation *string `json:"metadata_location"`
	// Columns is nil if not even their names are known. Open means that there may be others.
	Columns []DescribedColumn `json:"columns"`
	Open    bool              `json:"open,omitempty"`
	// Why says what keeps the checker from knowing them all.
	Why     string `json:"why,omitempty"`
	Rows    *int64 `json:"rows,omitempty"`
	MinRows int64  `json:"min_rows,omitempty"`
	// Grain has the sets of columns that tell its rows apart, and GrainText says so in a sentence.
	Grain     []DescribedKey `json:"grain,omitempty"`
	GrainText string         `json:"-"`
	// Checks hold for each row.
	Checks []contract.Check `json:"checks,omitempty"`
	// Tests are a dbt table's data tests.
	Tests []DescribedTest `json:"tests,omitempty"`
	// YAML is an inferred contract as dbt lists it.
	YAML string `json:"yaml,omitempty"`
	// Python is an inferred contract as a TableSchema, and Written the files that it went to.
	Python  string   `json:"python,omitempty"`
	Written []string `json:"written,omitempty"`
	Titles  Titles   `json:"-"`
}

// Titles has the names by which a reader knows tables.
type Titles map[string]string

// Of gives a table's title, or else its name.
func (t Titles) Of(table string) string { return cmp.Or(t[table], table) }

// DescribedColumn is a column. Type and Nullable are nil where they are unknown.
type DescribedColumn struct {
	Name        string                `json:"name"`
	Type        *string               `json:"type"`
	Nullable    *bool                 `json:"nullable"`
	Doc         string                `json:"doc"`
	Constraints []contract.Constraint `json:"constraints"`
	Lineage     []contract.ColumnRef  `json:"lineage"`
}

// DescribedTest is a data test. A proved one passes in any build in which those upstream do.
type DescribedTest struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Proved  bool     `json:"proved"`
}

// DescribedKey is a set of columns on which no two rows agree. With none, there is at most one row.
type DescribedKey struct {
	Columns []string `json:"columns"`
	// NullsMayRepeat means that rows with a null in one of them may agree.
	NullsMayRepeat bool `json:"nulls_may_repeat,omitempty"`
}

// Describe gives the contract of a model or a table. Outside a project the catalog
// answers alone if it can, since the folders below may be a whole disk.
func (e Env) Describe(ctx context.Context, name string) (*DescribeResult, error) {
	describe := func(w *workspace.Workspace) (*DescribeResult, error) { return DescribeIn(ctx, w, e.Dir, name) }
	if workspace.RootOf(e.Dir) == "" {
		if w, err := e.open(ctx, []string{e.Dir}, workspace.Options{}); err == nil {
			defer w.Close()
			if result, err := Ask(ctx, w, describe); err == nil {
				return result, nil
			}
		}
	}
	return askHere(ctx, e, describe)
}

// DescribeIn is Describe in a workspace that is open, with paths relative to a folder.
func DescribeIn(ctx context.Context, w *workspace.Workspace, dir, name string) (*DescribeResult, error) {
	p, table, err := Owner(w, name)
	if err != nil {
		return nil, err
	}
	d, _ := p.Snapshot.Describe(table.Name)
	return described(ctx, w, p, dir, d)
}

// InferRequest names a model, a table or a function.
type InferRequest struct {
	Name string
	// Published takes the columns from the model's published table, and not from its code.
	Published bool
	// Write puts the contract in the source.
	Write bool
}

// Infer gives the contract that a model's code or a table's data keeps, and can write it into the source.
func (e Env) Infer(ctx context.Context, request InferRequest) (*DescribeResult, error) {
	return askHereOrLoose(ctx, e, func(w *workspace.Workspace) (*DescribeResult, error) { return e.InferIn(ctx, w, request) })
}

// InferIn is Infer in a workspace that is open.
func (e Env) InferIn(ctx context.Context, w *workspace.Workspace, request InferRequest) (*DescribeResult, error) {
	p, d, err := inferred(w, request)
	if err != nil {
		return nil, err
	}
	if request.Published {
		table := d.Table
		published, err := p.Lake().Tables(ctx, "", []string{table.Name})
		if err != nil {
			return nil, err
		}
		if published[0] == nil || published[0].Metadata == "" {
			return nil, fmt.Errorf("%s is not published on %s; materialize it, and run it there", table.Name, p.Place.Ref)
		}
		d.UseColumnsOf(published[0])
	}
	result, err := described(ctx, w, p, e.Dir, d)
	if err != nil {
		return nil, err
	}
	result.Python, result.YAML = p.Snapshot.Python(d), p.Snapshot.YAML(d)
	if !request.Write {
		return result, nil
	}
	if p.File == "" && !p.Loose() {
		return nil, NoProject(e.Dir)
	}
	fix, err := p.Snapshot.WriteDescription(d)
	if err != nil {
		return nil, refusal{err}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err() // A lookup may have been cut short.
	}
	paths, err := write(p, fix)
	for _, path := range paths {
		result.Written = append(result.Written, relativeTo(e.Dir, path))
	}
	return result, err
}

// inferred describes the model or the table of a name, or else the result of the one function that has it.
func inferred(w *workspace.Workspace, request InferRequest) (*workspace.Project, *analyzer.Description, error) {
	p, table, err := Owner(w, request.Name)
	if err == nil {
		d, _ := p.Snapshot.Infer(table.Name)
		return p, d, nil
	}
	var function *analyzer.Checked
	var names []string
	for _, other := range w.Projects {
		for _, found := range other.Snapshot.FunctionsNamed(request.Name) {
			p, function, names = other, found, append(names, found.FullName())
		}
	}
	switch {
	case function == nil && !slices.ContainsFunc(w.Projects, mayHaveTables):
		return nil, nil, unknownName{fmt.Errorf("there is no function named %q in the Python that uses frames here; name one as in totals, Report.totals or steps.totals", request.Name)}
	case function == nil:
		return nil, nil, err
	case request.Published:
		return nil, nil, fmt.Errorf("%s is a function that is no model, so it has no published table; leave out --published", names[0])
	case len(names) > 1:
		return nil, nil, fmt.Errorf("%d functions are named %q; put the class or the module first, as in %s or %s", len(names), request.Name, names[0], names[1])
	}
	return p, p.Snapshot.InferFunction(function), nil
}

func mayHaveTables(p *workspace.Project) bool { return !p.Loose() || len(p.Snapshot.TableNames()) > 0 }

func described(ctx context.Context, w *workspace.Workspace, p *workspace.Project, dir string, d *analyzer.Description) (*DescribeResult, error) {
	result := &DescribeResult{Version: formatVersion, Name: d.Table.Name, Doc: d.Doc, Open: d.Open, MinRows: d.Table.Contract.MinRows}
	result.Checks, result.Ref = d.Table.Contract.Checks, p.Ref
	result.Titles = Titles{d.Table.Name: p.Snapshot.Title(d.Table.Name)}
	at := d.Table.At
	if d.Table.Model != nil {
		at = cmp.Or(d.Table.Model.Name.At, at)
	}
	if at.File != "" {
		place := newPlaces(w, p, dir).of(at)
		result.Source, result.Line = place.File, place.Start.Line
	}
	if !d.Open {
		result.Columns = []DescribedColumn{}
	} else if d.Lost != nil {
		result.Why = d.Lost.Message
		if d.Lost.At.File != "" {
			result.Why = newPlaces(w, p, p.Root).of(d.Lost.At).String() + ": " + result.Why
		}
	}
	for _, c := range d.Columns {
		column := DescribedColumn{
			Name: c.Name, Doc: c.Doc,
			Constraints: append([]contract.Constraint{}, c.Constraints...), Lineage: append([]contract.ColumnRef{}, c.Lineage...),
		}
		for _, source := range c.Lineage {
			result.Titles[source.Table] = p.Snapshot.Title(source.Table)
		}
		for _, constraint := range c.Constraints {
			if constraint.Kind == contract.References {
				result.Titles[constraint.Table] = p.Snapshot.Title(constraint.Table)
			}
		}
		if c.Type.Kind != contract.Unknown {
			column.Type = new(c.Type.String())
		}
		if !c.NullsUnknown {
			column.Nullable = new(c.Nullable)
		}
		result.Columns = append(result.Columns, column)
	}
	keys := p.Snapshot.WithContext(ctx).Grain(d.Table)
	for _, key := range keys {
		result.Grain = append(result.Grain, DescribedKey{append([]string{}, key.Columns...), key.Nullable})
	}
	result.GrainText = pipeline.GrainText(keys)
	if d.Table.Rows >= 0 {
		result.Rows = &d.Table.Rows
	}
	if !d.IsTable() {
		return result, nil
	}
	result.Tests = describedTests(p.Snapshot.Model(d.Table.Name))
	published, err := p.Lake().Tables(ctx, "", []string{d.Table.Name})
	if err == nil && published[0] != nil && published[0].Metadata != "" {
		result.MetadataLocation = &published[0].Metadata
		if published[0].Rows >= 0 {
			result.Rows = &published[0].Rows
		}
	}
	return result, err
}

func describedTests(c *analyzer.Checked) (tests []DescribedTest) {
	if c == nil || c.Listing == nil {
		return nil
	}
	for i, test := range c.Listing.Tests {
		if test.IsConstraint {
			continue
		}
		described := DescribedTest{Name: test.Name.Text, Columns: []string{}, Proved: c.Proves(i)}
		for _, column := range test.Columns {
			described.Columns = append(described.Columns, column.Text)
		}
		tests = append(tests, described)
	}
	return tests
}
