package app

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/duck"
)

func TestMain(m *testing.M) {
	duck.ServeBinder()
	cache, err := os.MkdirTemp("", "lakepact-app")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	if err := os.Setenv("LAKEPACT_CACHE_DIR", cache); err != nil {
		panic(err)
	}
	m.Run()
}

// must is for calls whose failure is not what a test is about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

// newShop makes a project whose catalog has the table orders, and no run yet.
func newShop(t *testing.T) Env {
	t.Helper()
	t.Parallel()
	e := Env{Dir: t.TempDir(), Log: io.Discard}
	save(t, e.Dir, map[string]string{
		"lakepact.yml": "",
		"orders.csv":   "id,total\n1,5.5\n2,20.0\n",
		"large.sql":    "-- lakepact: materialization_strategy = REPLACE\nSELECT id, total FROM orders WHERE total > 10\n",
		"schemas.py":   "from typing import Annotated\nimport lakepact as lp\nclass Order(lp.TableSchema):\n    id: Annotated[int, lp.Unique]\n    total: float\n",
	})
	must(e.Import(t.Context(), ImportRequest{Table: "orders", Files: []string{"orders.csv"}, Schema: "Order"}))
	return e
}

func (e Env) at(ref string) Env {
	e.Ref = ref
	return e
}

func (e Env) appendOrders(t *testing.T, rows string) (*ImportResult, error) {
	t.Helper()
	save(t, e.Dir, map[string]string{"more.csv": "id,total\n" + rows})
	return e.Import(t.Context(), ImportRequest{Table: "orders", Files: []string{"more.csv"}, Mode: "append"})
}

func (e Env) expectIDs(t *testing.T, table string, want ...int) {
	t.Helper()
	var rows []struct{ ID int }
	if err := json.Unmarshal(must(e.Query(t.Context(), QueryRequest{SQL: "SELECT id FROM " + table + " ORDER BY id"})).Rows, &rows); err != nil {
		t.Fatal(err)
	}
	var got []int
	for _, row := range rows {
		got = append(got, row.ID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s at %q has %v, want %v", table, e.Ref, got, want)
	}
}

func expectError(t *testing.T, err error, isRefusal bool, text string) {
	t.Helper()
	if err == nil || IsRefusal(err) != isRefusal || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v (refusal = %v), want %q (refusal = %v)", err, IsRefusal(err), text, isRefusal)
	}
}

func errorOf[T any](_ T, err error) error { return err }
