// Package scan reads the rows of Iceberg tables with DuckDB. It matches columns
// by field id and applies position deletes, equality deletes and deletion vectors.
package scan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/pushdown"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

// Part is some of a version's data files, with the delete files that apply to them.
type Part struct {
	table         *icetable.Table
	fields        []iceberg.NestedField
	data, deletes []iceberg.ManifestEntry
	// only, if it has a data file, picks the rows of it that count.
	only icetable.Rows
	pool *stream.Pool
}

// Using lets the part's reads borrow a database from a pool, which may be nil.
func (p Part) Using(pool *stream.Pool) Part {
	p.pool = pool
	return p
}

// Whole returns all of a version's rows.
func Whole(ctx context.Context, t *icetable.Table) (Part, error) {
	data, deletes, err := t.Entries(ctx)
	return Part{data: data, deletes: deletes}.As(t), err
}

// Loose returns the rows of data files that no snapshot need name yet, read with t's schema.
func Loose(t *icetable.Table, files []iceberg.DataFile) Part {
	p := Part{}.As(t)
	for _, file := range files {
		p.data = append(p.data, iceberg.NewManifestEntry(iceberg.EntryStatusADDED, nil, nil, nil, file))
	}
	return p
}

// As reads the same files with the schema of a later version.
func (p Part) As(t *icetable.Table) Part {
	p.table, p.fields = t, t.Metadata().Schema().Fields()
	return p
}

// With adds a column that no file has yet, and so is all null. It takes the place of any with that name.
func (p Part) With(name string, t iceberg.Type) Part {
	others := slices.DeleteFunc(slices.Clone(p.fields), func(field iceberg.NestedField) bool { return field.Name == name })
	p.fields = append(others, iceberg.NestedField{ID: -1, Name: name, Type: t})
	return p
}

// Files returns the part's data files.
func (p Part) Files() []iceberg.DataFile { return icetable.DataFiles(p.data) }

// source selects the table's columns and, if fileColumn is set, under that name
// the position in p.data of each row's file.
func (p Part) source(ctx context.Context, fileColumn string) (stream.Source, error) {
	return p.sourceFor(ctx, fileColumn, pushdown.Need{})
}

// sourceFor is source without the files, and the parts of remote files, that a query does not need.
func (p Part) sourceFor(ctx context.Context, fileColumn string, need pushdown.Need) (stream.Source, error) {
	if len(p.data) == 0 {
		return stream.Empty(icemeta.Columns(p.withFileColumn(fileColumn))), nil
	}
	mayMatch := p.matcher(need.Rows)
	data, positions := p.matching(mayMatch)
	listing := icetable.NewListing(p.table.Metadata(), data, p.deletes)
	applying := listing.DeletesOf(icetable.DataFiles(data)...)
	wanted := p.excerptFor(need.Unused, mayMatch, listing)
	files, err := openFiles(ctx, p.table, data, wanted)
	if err != nil {
		return stream.Source{}, err
	}
	for i := range files {
		files[i].position = positions[i]
	}
	files = slices.DeleteFunc(files, func(f file) bool { return f.path == "" })
	if len(files) == 0 {
		return stream.Empty(icemeta.Columns(p.withFileColumn(fileColumn))), nil
	}
	deleting, err := openFiles(ctx, p.table, applying, excerpt{})
	if err != nil {
		return stream.Source{}, err
	}
	source := stream.Source{Width: len(p.fields)}
	for _, file := range slices.Concat(files, deleting) {
		source.Files = append(source.Files, file.path)
	}
	deletes, err := sortDeletes(p.table, listing, deleting)
	if err != nil {
		return stream.Source{}, err
	}
	// One read_parquet serves the files that have the same columns, and can share their equality deletes.
	alike := func(f file) string { return f.layout + deletes.equalityScope(f) }
	var selects []string
	for _, group := range groupBy(files, alike) {
		sql, err := p.selectGroup(group, deletes, fileColumn, wanted.unused)
		if err != nil {
			return stream.Source{}, err
		}
		selects = append(selects, sql)
	}
	source.SQL = unionAll(selects)
	return source, nil
}

// unionAll nests as a balanced tree, since DuckDB limits a query's depth.
func unionAll(selects []string) string {
	if len(selects) == 1 {
		return selects[0]
	}
	half := len(selects) / 2
	return "(" + unionAll(selects[:half]) + ") UNION ALL (" + unionAll(selects[half:]) + ")"
}

// groupBy joins the files that have the same key, in the order of each group's first.
func groupBy(files []file, key func(file) string) (groups [][]file) {
	index := map[string]int{}
	for _, f := range files {
		k := key(f)
		i, ok := index[k]
		if !ok {
			i, index[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], f)
	}
	return groups
}

// selectGroup gives nulls for the columns whose ids are in unused.
func (p Part) selectGroup(group []file, deletes deleteFiles, fileColumn string, unused map[int]bool) (string, error) {
	selected := project(group, "d", p.fields, p.table.Metadata())
	for i, field := range p.fields {
		if unused[field.ID] {
			selected[i] = defaultValue(nil, field.Type)
		}
		selected[i] = cmp.Or(place(field, group), selected[i]) + " AS " + duck.Quote(field.Name)
	}
	if fileColumn != "" {
		selected = append(selected, filePositions(group)+" AS "+duck.Quote(fileColumn))
	}
	joins, err := deletes.antiJoins(group)
	if err != nil {
		return "", err
	}
	sql := "SELECT " + strings.Join(selected, ", ") + " FROM " + from(group, "d") + joins
	conditions, err := deletes.conditions(group)
	conditions = append(conditions, p.picking(group)...)
	if len(conditions) > 0 {
		sql += " WHERE " + strings.Join(conditions, " AND ")
	}
	return sql, err
}

// from reads files of one layout, with their columns named by position: DuckDB
// ignores case in names, and has virtual columns that a real one would hide.
func from(group []file, alias string) string {
	paths := make([]string, len(group))
	for i, f := range group {
		paths[i] = f.path
	}
	names := make([]string, len(group[0].columns))
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	return stream.ReadParquet(paths) + " " + alias + "(" + strings.Join(names, ", ") + ")"
}

// perFile returns an expression that has one of the values for all rows of each file that from reads.
func perFile(alias string, values []string) string {
	return "[" + strings.Join(values, ", ") + "][" + alias + ".file_index::BIGINT + 1]"
}

// filePositions returns an expression for the position in its Part of each row's file.
func filePositions(group []file) string {
	values := make([]string, len(group))
	for i, f := range group {
		values[i] = strconv.Itoa(f.position)
	}
	return perFile("d", values)
}
