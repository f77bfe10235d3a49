package rowdiff

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/writemode"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type lake struct {
	*icetable.Warehouse
	ctx context.Context
}

func newLake(t *testing.T) lake {
	t.Parallel()
	return lake{icetable.Scratch(t.TempDir()), t.Context()}
}

type option func(*ingest.Request)

func replacing(base *icetable.Table) option { return func(r *ingest.Request) { r.Base = base } }

func appending(base *icetable.Table) option {
	return func(r *ingest.Request) { r.Base, r.Mode = base, writemode.Append }
}

func overwriting(base *icetable.Table, filter string) option {
	return func(r *ingest.Request) { r.Base, r.Mode, r.Filter.SQL = base, writemode.Overwrite, filter }
}

func by(terms ...string) option { return func(r *ingest.Request) { r.PartitionedBy = terms } }

// keyed records a key without checking it, as holds for rows that another engine wrote.
func keyed(key ...string) option {
	return func(r *ingest.Request) {
		r.Annotate = func(c contract.Contract) contract.Contract {
			c.Columns = slices.Clone(c.Columns)
			for i, column := range c.Columns {
				if slices.Contains(key, column.Name) {
					c.Columns[i].Constraints = []contract.Constraint{{Kind: contract.PrimaryKey}}
				}
			}
			return c
		}
	}
}

// write stores a query's rows.
func (l lake) write(sql string, options ...option) *icetable.Table {
	request := ingest.Request{Change: icetable.Change{Name: "public.t", Contract: contract.Contract{AllowExtra: true}}}
	for _, set := range options {
		set(&request)
	}
	rows := must(stream.Run(l.ctx, stream.Query{SQL: sql}))
	defer rows.Release()
	request.Check.Produced = rows.Columns()
	return must(ingest.Write(l.ctx, l.Warehouse, request, rows)).Table
}

func (l lake) compare(from, to *icetable.Table) *Result {
	return must(Compare(l.ctx, from, to, Options{Samples: 3}))
}

func shown(value *string) string {
	if value == nil {
		return "∅"
	}
	return *value
}

func (r Row) String() string {
	values := make([]string, len(r))
	for i, cell := range r {
		values[i] = shown(cell.Value)
	}
	return strings.Join(values, "|")
}

// String has the counts and the samples, and the rest where it is set.
func (r *Result) String() string {
	text := fmt.Sprintf("+%d -%d ~%d", r.Added, r.Removed, r.Changed)
	for _, part := range []struct {
		label string
		list  any
	}{{"by", r.Key}, {"old", r.OnlyFrom}, {"new", r.OnlyTo}, {"renamed", r.Renamed}, {"+", r.AddedSamples}, {"-", r.RemovedSamples}} {
		if list := fmt.Sprint(part.list); list != "[]" {
			text += " " + part.label + list
		}
	}
	if r.RepeatedKeys > 0 {
		text += fmt.Sprint(" repeated ", r.RepeatedKeys)
	}
	for _, column := range r.Columns {
		text += fmt.Sprintf(" %s*%d", column.Name, column.Changed)
		for _, sample := range column.Samples {
			text += fmt.Sprintf("(%s: %s > %s)", sample.Key, shown(sample.Old), shown(sample.New))
		}
	}
	return text
}
