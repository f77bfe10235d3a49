package ide_test

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"github.com/lakepact/lakepact/analyzer"
	"github.com/lakepact/lakepact/analyzer/ide"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers"
)

// apidiff does not look inside an alias, so these compile only while each keeps what the release has.
var (
	_ analyzer.Lake  = emptyLake{}
	_ analyzer.Cache = emptyCache{}

	_ = analyzer.Reader{Table: "", Project: "", Needs: []ledger.Need{}}
	_ = analyzer.Described{Column: contract.Column{}, NullsUnknown: true}
	_ = ide.Completions{Replace: diag.Span{}, Partial: true, Items: []ide.Item{{Label: "", Text: "", Detail: "", Doc: "", Kind: ide.Keyword}}}
	_ = ide.Hint{Offset: 0, Label: ""}
	_ = ide.Symbol{Name: "", Detail: "", Kind: ide.Table, Owner: "", At: diag.Location{}, Whole: diag.Span{}, Columns: []ide.Symbol{}}
)

type emptyLake struct{}

func (emptyLake) Known() bool                             { return true }
func (emptyLake) Names(context.Context) ([]string, error) { return nil, nil }

func (emptyLake) Tables(_ context.Context, _ string, names []string) ([]*graph.Table, error) {
	return make([]*graph.Table, len(names)), nil
}

func (emptyLake) Readers(context.Context, []string) (map[string][]analyzer.Reader, error) {
	return nil, nil
}

func (emptyLake) File(_ context.Context, table string, _ parsers.DataFile, _ []contract.Column) (*graph.Table, []diag.Diagnostic) {
	return graph.UnknownTable(table, false), nil
}

type emptyCache struct{}

func (emptyCache) Get([16]byte) []byte  { return nil }
func (emptyCache) Put([16]byte, []byte) {}

func TestReleasedNamesStillAnswer(t *testing.T) {
	setup := analyzer.Setup{Project: parsers.ParseProject("lakepact.yml", ""), Lake: emptyLake{}, Engine: duck.NewBinder(), Cache: emptyCache{}}
	defer setup.Engine.Close()
	s, err := analyzer.New(t.Context(), setup, map[string]string{"a.sql": "SELECT 1 AS n", "b.sql": "SELECT n FROM a"})
	if err != nil {
		t.Fatal(err)
	}
	a, b := s.Model("a"), s.Model("b")
	if all := slices.Collect(s.AllModels()); !slices.Equal(all, []*analyzer.Checked{a, b}) || !slices.Equal(s.Readers("a"), all[1:]) {
		t.Errorf("the models are %v, and the readers of a are %v", all, s.Readers("a"))
	}
	if s.Model("c") != nil || !slices.Equal(b.Reads(), []string{"public.a"}) || s.Summary() != (analyzer.Summary{Models: 2}) {
		t.Errorf("b reads %v, and the summary is %+v", b.Reads(), s.Summary())
	}
	if edited, err := s.Edit(t.Context(), map[string]*string{"a.sql": nil}); err != nil || edited.Diagnostics()[0].Rule != diag.UnknownTable {
		t.Errorf("without a, b is not refused: %v", err)
	}

	w := ide.Workspace{Projects: []*ide.Project{{Root: "/shop", Snapshot: s}}}
	if w.ProjectOf("/shop/a.sql") != w.Projects[0] || w.ProjectOf("/shop/c.sql") != nil {
		t.Error("a file is given the wrong project")
	}
	change, err := w.Rename(t.Context(), ide.RenameRequest{File: "/shop/b.sql", Offset: 14, To: "c", MoveFiles: true})
	want := &ide.Change{
		Edits: []diag.Edit{{Location: diag.Span{Start: 14, End: 15}.In("/shop/b.sql"), Text: "c"}},
		Moves: []ide.Move{{From: "/shop/a.sql", To: "/shop/c.sql"}},
	}
	if err != nil || !reflect.DeepEqual(change, want) {
		t.Errorf("got %+v, %v", change, err)
	}
}

// apidiff does not compare the value of a constant whose type has moved.
func TestReleasedConstantsStay(t *testing.T) {
	got := []ide.Kind{ide.Table, ide.Model, ide.Schema, ide.Column, ide.Parameter, ide.Keyword}
	if !slices.Equal(got, []ide.Kind{0, 1, 2, 3, 4, 5}) {
		t.Errorf("the kinds are %d", got)
	}
}
