package scan

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/pushdown"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/nullable"
	"github.com/lakepact/lakepact/parsers/sql"
	"github.com/lakepact/lakepact/runtimecheck"
)

// Filter is a SQL condition on a table's columns. The zero value takes every row.
type Filter struct {
	SQL    string           `json:"sql"`
	Params []duck.Parameter `json:"parameters,omitempty"`
	// Now, if set, is the time that the condition sees.
	Now time.Time `json:"now,omitzero"`
}

// AtOneTime returns a filter that takes the same rows however often, and however late, it reads the clock.
func (f Filter) AtOneTime() Filter {
	if f.Now.IsZero() && sql.VolatilityOf(f.SQL) != sql.Steady {
		f.Now = time.Now().UTC()
	}
	return f
}

// ByChance reports whether the filter may take a row once, and leave it the next time.
func (f Filter) ByChance() bool { return sql.VolatilityOf(f.SQL) == sql.ByChance }

// condition ends in a new line, in case the filter ends in a comment.
func (f Filter) condition() string {
	if strings.TrimSpace(f.SQL) == "" {
		return "true"
	}
	return "(" + f.SQL + "\n)"
}

// Not takes the rows that f does not, among them those for which f is null.
func (f Filter) Not() Filter {
	f.SQL = f.condition() + " IS NOT TRUE"
	return f
}

// Read returns a version's rows that pass a filter. Nil columns means all.
func Read(ctx context.Context, t *icetable.Table, columns []string, filter Filter) (array.RecordReader, error) {
	whole, err := Whole(ctx, t)
	if err != nil {
		return nil, err
	}
	return whole.Read(ctx, columns, filter)
}

// Read returns the rows in the plain Arrow types of runtimecheck.ArrowSchema.
// Every field is nullable, since rows from outside may break the contract.
func (p Part) Read(ctx context.Context, columns []string, filter Filter) (array.RecordReader, error) {
	all := icemeta.Columns(p.fields)
	positions := make(map[string]int, len(all))
	for i, column := range all {
		positions[column.Name] = i
	}
	if columns == nil {
		columns = contract.Contract{Columns: all}.Names()
	}
	selected, wanted := make([]string, len(columns)), make([]contract.Column, len(columns))
	for i, name := range columns {
		at, ok := positions[name]
		if !ok {
			return nil, fmt.Errorf("the table has no column %q", name)
		}
		selected[i], wanted[i] = fmt.Sprint("#", at+1), all[at]
	}
	rows, err := p.selectPassing(ctx, strings.Join(selected, ", "), filter)
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	produced := slices.Clone(rows.Columns())
	for i := range produced {
		produced[i] = named(produced[i], wanted[i])
	}
	reader, err := runtimecheck.NewReader(ctx, contract.Contract{Columns: nullable.Columns(wanted)}, rows, runtimecheck.Options{Produced: produced})
	if err != nil {
		return nil, err
	}
	return reader, nil
}

func (p Part) selectPassing(ctx context.Context, selected string, filter Filter) (*stream.Rows, error) {
	filter = filter.AtOneTime()
	return p.prune(ctx, filter).run(ctx, "", selected, filter, "")
}

func (p Part) run(ctx context.Context, fileColumn, selected string, filter Filter, clauses string) (*stream.Rows, error) {
	source, err := p.deferred(ctx, fileColumn, len(p.data) > 1 && filter.SQL != "", func(ctx context.Context, need pushdown.Need) (stream.Source, error) {
		return p.sourceFor(ctx, fileColumn, need)
	})
	if err != nil {
		return nil, err
	}
	source.Check = p.twins().checker()
	query := selection(p.forSQL(source, fileColumn), selected, filter, clauses)
	query.Pool = p.pool
	return stream.Run(ctx, query)
}

func selectFrom(ctx context.Context, source stream.Source, selected string, filter Filter, clauses string) (*stream.Rows, error) {
	return stream.Run(ctx, selection(source, selected, filter, clauses))
}

func selection(source stream.Source, selected string, filter Filter, clauses string) stream.Query {
	return stream.Query{
		SQL:    "SELECT " + selected + " FROM rows WHERE " + filter.condition() + " " + clauses,
		Params: filter.Params, Now: filter.Now, Views: []stream.View{{Name: "rows", Source: source}},
	}
}

// uniqueName returns a name that no table has for a column.
func uniqueName() string { return "file_" + rand.Text() }

// Count returns how many rows pass a filter.
func (p Part) Count(ctx context.Context, filter Filter) (int64, error) {
	rows, err := p.selectPassing(ctx, "count(*)", filter)
	if err != nil {
		return 0, err
	}
	defer rows.Release()
	if !rows.Next() {
		return 0, rows.Err()
	}
	return rows.RecordBatch().Column(0).(*array.Int64).Value(0), nil
}

// TypeOf returns the type of a filter's value, and reads no row.
func (p Part) TypeOf(ctx context.Context, filter Filter) (contract.Type, error) {
	rows, err := p.Of(nil).run(ctx, "", filter.condition(), filter, "")
	if err != nil {
		return contract.Type{}, err
	}
	defer rows.Release()
	return rows.Columns()[0].Type, nil
}

// Split sorts the data files by whether they hold rows that pass a filter:
// touched has all that do, and mixed those of them that may hold others too.
func (p Part) Split(ctx context.Context, filter Filter) (touched []iceberg.DataFile, mixed Part, err error) {
	mixed = Part{table: p.table, fields: p.fields, deletes: p.deletes, only: p.only}
	p = p.prune(ctx, filter)
	if len(p.data) == 0 {
		return nil, mixed, nil
	}
	fileColumn := uniqueName()
	rows, err := p.run(ctx, fileColumn, fileColumn+"::BIGINT, count(*)", filter, "GROUP BY 1 ORDER BY 1")
	if err != nil {
		return nil, mixed, err
	}
	defer rows.Release()
	for rows.Next() {
		files, counts := rows.RecordBatch().Column(0).(*array.Int64), rows.RecordBatch().Column(1).(*array.Int64)
		for i, position := range files.Int64Values() {
			entry := p.data[position]
			touched = append(touched, entry.DataFile())
			if counts.Value(i) < entry.DataFile().Count() {
				mixed.data = append(mixed.data, entry)
			}
		}
	}
	return touched, mixed, rows.Err()
}
