package run

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/parsers"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// An action is what a step does before it gives its rows or its verdict.
type action func(ctx context.Context, job *engine.Job) error

// A fake is an engine whose models give one row more than all their inputs have.
type fake struct {
	actions map[string]action
	setup   engine.Setup
	// null names a model whose rows break its contract.
	null string

	mutex sync.Mutex
	// started and ended list the steps in order, and most is how many ran at once.
	started, ended []string
	most           int
	// early lists the steps that started while one of their inputs was running.
	early []string
}

func (*fake) Runs(*graph.Step) bool { return true }

func (f *fake) Prepare(context.Context, string, *graph.Step) (engine.Setup, error) {
	return f.setup, nil
}

func (f *fake) Produce(ctx context.Context, job *engine.Job) (*engine.Output, error) {
	end := f.start(job.Step)
	if act := f.actions[job.Step.Name.Text]; act != nil {
		if err := act(ctx, job); err != nil {
			return nil, end(err)
		}
	}
	n := int64(1)
	for _, input := range job.Inputs {
		n += must(scan.State(ctx, must(input.Open()))).Rows
	}
	column := array.NewInt64Builder(memory.DefaultAllocator)
	column.AppendValues(make([]int64, n), slices.Repeat([]bool{job.Step.Name.Text != f.null}, int(n)))
	schema := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64, Nullable: true}}, nil)
	batch := array.NewRecordBatch(schema, []arrow.Array{column.NewArray()}, n)
	return &engine.Output{Rows: must(array.NewRecordReader(schema, []arrow.RecordBatch{batch})), Close: end}, nil
}

func (f *fake) Expect(ctx context.Context, job *engine.Job) error {
	output, err := f.Produce(ctx, job)
	if err != nil {
		return err
	}
	return output.Close(nil)
}

func (f *fake) start(step *graph.Step) (end func(error) error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, table := range step.After {
		if input := strings.TrimPrefix(table, "public."); slices.Contains(f.started, input) && !slices.Contains(f.ended, input) {
			f.early = append(f.early, step.Name.Text)
		}
	}
	f.started = append(f.started, step.Name.Text)
	f.most = max(f.most, len(f.started)-len(f.ended))
	return func(err error) error {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.ended = append(f.ended, step.Name.Text)
		return err
	}
}

// ran names the steps that started, sorted.
func (f *fake) ran() string { return strings.Join(slices.Sorted(slices.Values(f.started)), " ") }

func model(name string, reads ...string) *graph.Step {
	step := &graph.Step{
		Model: &graph.Model{Name: graph.Name{Text: name}, File: name + ".sql", Strategy: graph.Replace},
		Table: "public." + name, Line: 1, Fingerprint: "first",
		Contract: contract.Contract{Columns: []contract.Column{{Name: "n", Type: contract.Of(contract.Int64)}}},
	}
	for _, read := range reads {
		step.Reads = append(step.Reads, graph.Read{Table: "public." + read, UsesAll: true})
		step.After = append(step.After, "public."+read)
	}
	return step
}

func unmaterialized(name string, reads ...string) *graph.Step {
	step := model(name, reads...)
	step.Strategy = graph.None
	return step
}

func expectation(name string, reads ...string) *graph.Step {
	step := unmaterialized(name, reads...)
	step.Expectation = true
	return step
}

// A lake is a catalog that starts with the table "source", which has one row.
type lake struct {
	*testing.T
	catalog   *catalog.Catalog
	warehouse *icetable.Warehouse
	ctx       context.Context
}

func newLake(t *testing.T) *lake {
	t.Parallel()
	l := &lake{T: t, ctx: t.Context(), catalog: must(catalog.Open(t.Context(), catalog.Options{Location: t.TempDir(), Create: true}))}
	t.Cleanup(func() { _ = l.catalog.Close() })
	l.warehouse = must(icetable.Open(l.catalog.Warehouse().Root))
	l.expect(l.run(&fake{}, Options{}, model("source")), "published: source ok")
	return l
}

func (l *lake) head() *catalog.Snapshot { return must(l.catalog.At(l.Context(), catalog.Main)) }

func (l *lake) request(options Options, steps ...*graph.Step) Request {
	return Request{
		Options: options, Plan: &graph.Plan{Project: &parsers.Project{Namespace: "public"}, Steps: steps},
		Project: "test", Catalog: l.catalog, Warehouse: l.warehouse, Target: l.head(), Observer: silent{},
	}
}

// run also checks what holds of every run.
func (l *lake) run(f *fake, options Options, steps ...*graph.Step) *Result {
	l.Helper()
	request := l.request(options, steps...)
	result, err := runOn(l.ctx, request, []engine.Engine{f}, []string{"hunter2"})
	if err != nil {
		l.Fatal(err)
	}
	if len(f.early) > 0 || len(f.ended) != len(f.started) || len(slices.Compact(strings.Fields(f.ran()))) != len(f.started) {
		l.Errorf("%v started and %v ended, but each must run once and end; %v started too early", f.started, f.ended, f.early)
	}
	if result.Status != "published" && l.head().Commit.ID != request.Target.Commit.ID {
		l.Errorf("main moved, though the run is %s", result.Status)
	}
	return result
}

// expect compares a result with a text such as "failed: a ok, b failed".
func (l *lake) expect(result *Result, want string) {
	l.Helper()
	var steps []string
	for _, step := range result.Steps {
		steps = append(steps, fmt.Sprint(step.Model, " ", step.Status))
	}
	if got := result.Status + ": " + strings.Join(steps, ", "); got != want {
		l.Errorf("got  %s\nwant %s\n%+v", got, want, result)
	}
}

// rows counts a published table, and is 0 if there is none.
func (l *lake) rows(name string) int64 {
	version := must(l.head().Table(l.Context(), "public."+name))
	if version == nil {
		return 0
	}
	return version.Rows
}

type silent struct{}

func (silent) Began(string, int)            {}
func (silent) Started(string, func() int64) {}
func (silent) Printed(string, string)       {}
func (silent) Finished(Step)                {}
func (silent) Noted(string)                 {}
