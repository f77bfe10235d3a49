package catalog

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/catalog/store"
)

var ctx = context.Background()

// lake is a new catalog: in a folder or, under scripts/with-services, in PostgreSQL.
type lake struct {
	*Catalog
	t       *testing.T
	options Options
	files   *memoryFiles
}

func newLake(t *testing.T) *lake {
	t.Helper()
	t.Parallel()
	options := Options{Location: t.TempDir(), Create: true}
	if server := os.Getenv("LAKEPACT_TEST_POSTGRES"); server != "" {
		options = Options{Location: server + "&search_path=test_" + store.NewID(6), Warehouse: "s3://unused", Create: true}
	}
	return openLake(t, options)
}

func openLake(t *testing.T, options Options) *lake {
	t.Helper()
	l := &lake{t: t, options: options, files: &memoryFiles{files: map[string]memoryFile{}}}
	l = l.another()
	l.files.warehouse = l.Warehouse()
	return l
}

// another opens the same catalog as a second process would.
func (l *lake) another() *lake {
	l.t.Helper()
	options := l.options
	options.Files = func(Warehouse) (Files, error) { return l.files, nil }
	c, err := Open(ctx, options)
	l.ok(err)
	l.t.Cleanup(func() { _ = c.Close() })
	return &lake{c, l.t, l.options, l.files}
}

func (l *lake) ok(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

// must is for calls whose failure is not what a test is about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func (l *lake) refused(err error, rule ledger.Rule, mentions ...string) {
	l.t.Helper()
	if refusal, ok := errors.AsType[*Refusal](err); !ok || refusal.Rule != rule {
		l.t.Fatalf("want a refusal for %s, got: %v", rule, err)
	}
	for _, text := range mentions {
		if !strings.Contains(err.Error(), text) {
			l.t.Errorf("the refusal does not mention %q: %v", text, err)
		}
	}
}

func columns(names ...string) contract.Contract {
	var c contract.Contract
	for _, name := range names {
		c.Columns = append(c.Columns, contract.Column{Name: name, Type: contract.Of(contract.Int32)})
	}
	return c
}

// newWrite writes one batch of rows on top of base. Tables are in the namespace "t".
func (l *lake) newWrite(name string, kind Kind, base *Table, batch string, inputs ...*Table) (Write, error) {
	var data []string
	var err error
	if kind == Append {
		data, err = l.files.dataOf(base)
	}
	data = append(data, l.files.put(batch, nil))
	w := Write{Table: "t." + name, Kind: kind, Base: base, Fingerprint: batch}
	w.State = State{Metadata: l.files.put("metadata", data), Contract: columns("n"), Rows: int64(len(data))}
	for _, input := range inputs {
		w.Reads = append(w.Reads, input.Used("n"))
	}
	return w, err
}

func (l *lake) at(ref string) *Snapshot { return must(l.At(ctx, ref)) }

func (l *lake) table(ref, name string) *Table { return must(l.at(ref).Table(ctx, "t."+name)) }

func (l *lake) commit(branch string, writes ...Write) (*Outcome, error) {
	return l.Commit(ctx, Change{Branch: branch, Message: "Test", Writes: writes})
}

func (l *lake) load(branch, name string, kind Kind, batch string) string {
	return must(l.commit(branch, must(l.newWrite(name, kind, l.table(branch, name), batch)))).Commit
}

func (l *lake) branch(name, from string) { must(l.CreateRef(ctx, Branch, name, from)) }

func (l *lake) begin(branch, resume string) *Run {
	r := must(l.BeginRun(ctx, RunSpec{Target: l.at(branch), Project: "p", Resume: resume}))
	l.t.Cleanup(r.Close)
	return r
}

// step writes a table from the inputs as the run sees them.
func (l *lake) step(r *Run, name string, kind Kind, batch string, inputs ...string) *Table {
	var read []*Table
	for _, input := range inputs {
		read = append(read, must(r.Table(ctx, "t."+input)))
	}
	w := must(l.newWrite(name, kind, must(r.Base(ctx, "t."+name)), batch, read...))
	if adopted := must(r.Adopt(ctx, w, func(*Table) bool { return true })); adopted != nil {
		return adopted
	}
	return must(r.Commit(ctx, w))
}

// pipeline runs source -> parent -> child.
func (l *lake) pipeline(branch, batch string) string {
	r := l.begin(branch, "")
	defer r.Close()
	l.step(r, "parent", Replace, batch, "source")
	l.step(r, "child", Replace, batch, "parent")
	return must(r.Publish(ctx, false)).Commit
}

func (l *lake) holds(ref, name string, batches ...string) {
	l.t.Helper()
	if got := must(l.files.batches(l.table(ref, name))); !slices.Equal(got, batches) {
		l.t.Fatalf("%s at %s holds %v, not %v", name, ref, got, batches)
	}
}

func (l *lake) sound() {
	l.t.Helper()
	if problems := must(l.Verify(ctx)).Problems; len(problems) > 0 {
		l.t.Fatal(strings.Join(problems, "\n"))
	}
}
