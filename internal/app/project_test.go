package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/workspace"
)

// findings lists a check's errors and warnings as "file rule".
func findings(result *CheckResult) string {
	var list []string
	for _, d := range result.Diagnostics {
		if d.Severity != "info" {
			list = append(list, d.File+" "+string(d.Rule))
		}
	}
	return strings.Join(list, ", ")
}

func TestInitWritesAProjectThatChecks(t *testing.T) {
	t.Parallel()
	e := Env{Dir: t.TempDir(), Log: io.Discard}
	expectError(t, errorOf(e.Check(t.Context(), CheckRequest{})), false, "lakepact init")
	must(e.Init(InitRequest{Dir: "shop"}))
	if result := must(e.Check(t.Context(), CheckRequest{})); findings(result) != "" || result.Summary.Models == 0 {
		t.Errorf("got %+v", result)
	}
	expectError(t, errorOf(e.Init(InitRequest{Dir: "shop"})), true, "already exists")
}

func TestCheckKeepsNothingOfAnOverlay(t *testing.T) {
	e, ctx := newShop(t), t.Context()
	result := must(e.Check(ctx, CheckRequest{Overlays: map[string]string{"new.sql": "SELECT 'é',\n 'é', totl FROM orders"}}))
	if findings(result) != "new.sql unknown-column" || result.Diagnostics[0].Start != (Position{Line: 2, Column: 7}) {
		t.Errorf("got %+v", result.Diagnostics)
	}
	if got := findings(must(e.Check(ctx, CheckRequest{}))); got != "" {
		t.Errorf("afterwards: %s", got)
	}
	expectError(t, errorOf(e.Check(ctx, CheckRequest{Overlays: map[string]string{"notes.txt": ""}})), false, "notes.txt")
}

func TestUnsafeFixIsWrittenOnlyWhenAsked(t *testing.T) {
	e, ctx := newShop(t), t.Context()
	save(t, e.Dir, map[string]string{"typo.sql": "SELECT totl FROM orders"})
	for _, step := range []struct {
		unsafe bool
		want   string
	}{{false, "SELECT totl FROM orders"}, {true, "SELECT total FROM orders"}} {
		must(e.Check(ctx, CheckRequest{Fix: true, Unsafe: step.unsafe}))
		if got := string(must(os.ReadFile(e.Abs("typo.sql")))); got != step.want {
			t.Errorf("with unsafe = %v: %s", step.unsafe, got)
		}
	}
}

func TestLockStandsInForTheCatalog(t *testing.T) {
	e, ctx := newShop(t), t.Context()
	for _, step := range []struct{ onlyCheck, current bool }{{true, false}, {false, false}, {true, true}} {
		if lock := must(e.Lock(ctx, nil, step.onlyCheck)).Locks[0]; lock.Current != step.current || lock.Tables != 1 {
			t.Errorf("%+v gave %+v", step, lock)
		}
	}
	request := CheckRequest{Offline: true, Overlays: map[string]string{"large.sql": "SELECT totl FROM orders"}}
	if got := findings(must(e.Check(ctx, request))); got != "large.sql unknown-column" {
		t.Errorf("got %s", got)
	}
}

func TestQuestionsAboutATable(t *testing.T) {
	e, ctx := newShop(t), t.Context()
	if d := must(e.Describe(ctx, "orders")); *d.Rows != 2 || d.MetadataLocation == nil || *d.Columns[1].Type != "Float64" {
		t.Errorf("describe gave %+v", d)
	}
	expectError(t, errorOf(e.Describe(ctx, "larg")), false, `did you mean "large"`)
	edges := must(e.Lineage(ctx, LineageRequest{Name: "orders", Column: "total", Downstream: true})).Edges
	if len(edges) != 1 || edges[0].To != (contract.ColumnRef{Table: "public.large", Column: "total"}) {
		t.Errorf("lineage gave %+v", edges)
	}
	if found := must(e.Search(ctx, "large totals", 1)); found.Total != 2 || found.Tables[0].Name != "public.large" {
		t.Errorf("search gave %+v", found)
	}
	if names := must(e.Names(ctx)); fmt.Sprint(names) != "{[large] [large orders] [Order] []}" {
		t.Errorf("names gave %v", names)
	}
	written := must(e.Infer(ctx, InferRequest{Name: "large", Write: true})).Written
	if text := must(os.ReadFile(e.Abs("large.sql"))); !slices.Equal(written, []string{"large.sql"}) || !bytes.Contains(text, []byte("column total: ")) {
		t.Errorf("infer wrote %v:\n%s", written, text)
	}
}

func TestCancelledQuestionIsNoMissingTable(t *testing.T) {
	e := newShop(t)
	must(e.Import(t.Context(), ImportRequest{Table: "unread", Files: []string{"orders.csv"}}))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := askHere(ctx, e, func(w *workspace.Workspace) (*DescribeResult, error) {
		cancel()
		if w.Projects[0].Snapshot.Table("unread", false) != nil {
			t.Error("the catalog was asked after the context had ended")
		}
		return DescribeIn(ctx, w, "", "unread")
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWatchFollowsFilesAndTheRef(t *testing.T) {
	e := newShop(t)
	steps := []struct {
		after  string
		change func()
	}{
		{"", func() { save(t, e.Dir, map[string]string{"new/a.sql": "FROM later"}) }},
		{"new/a.sql unknown-table", func() { save(t, e.Dir, map[string]string{".gitignore": "new/"}) }},
		{"", func() { save(t, e.Dir, map[string]string{".gitignore": ""}) }},
		{"new/a.sql unknown-table", func() { must(e.Import(t.Context(), ImportRequest{Table: "later", Files: []string{"orders.csv"}})) }},
		{"", nil},
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	finished := errors.New("every step was seen")
	err := e.Watch(ctx, CheckRequest{}, func(result *CheckResult) error {
		switch {
		case findings(result) != steps[0].after:
		case steps[0].change == nil:
			return finished
		default:
			steps[0].change()
			steps = steps[1:]
		}
		return nil
	})
	if !errors.Is(err, finished) {
		t.Errorf("it ended with %v, and %d steps were left", err, len(steps))
	}
}
