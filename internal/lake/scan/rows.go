package scan

import (
	"context"
	"encoding/hex"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"
	"github.com/bits-and-blooms/bitset"

	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

// Two columns that no file has give each row's place: its file's position in the part, and its own in that file.
const (
	fileFieldID = -2 - iota
	rowFieldID
)

// placed puts those columns after the others.
func (p Part) placed() Part {
	p.fields = append(slices.Clip(p.fields),
		iceberg.NestedField{ID: fileFieldID, Name: uniqueName(), Type: iceberg.PrimitiveTypes.Int64},
		iceberg.NestedField{ID: rowFieldID, Name: uniqueName(), Type: iceberg.PrimitiveTypes.Int64})
	return p
}

// place returns the expression for one of those columns, and "" for any other.
func place(field iceberg.NestedField, group []file) string {
	switch field.ID {
	case fileFieldID:
		return filePositions(group) + "::BIGINT"
	case rowFieldID:
		return "d.file_row_number"
	}
	return ""
}

// Of returns the rows of some of the part's data files, in that order.
func (p Part) Of(files []iceberg.DataFile) Part {
	entries := make(map[string]iceberg.ManifestEntry, len(p.data))
	for _, entry := range p.data {
		entries[entry.DataFile().FilePath()] = entry
	}
	p.data = make([]iceberg.ManifestEntry, len(files))
	for i, file := range files {
		p.data[i] = entries[file.FilePath()]
	}
	p.deletes = p.listing().DeletesOf(files...)
	return p
}

func (p Part) listing() icetable.Listing {
	if p.table == nil {
		return icetable.Listing{}
	}
	return icetable.NewListing(p.table.Metadata(), p.data, p.deletes)
}

// Only returns some of the part's rows.
func (p Part) Only(rows icetable.Rows) Part {
	p.only = rows
	return p.Of(slices.DeleteFunc(p.Files(), func(file iceberg.DataFile) bool { return rows[file.FilePath()] == nil }))
}

// Without returns the part's other rows.
func (p Part) Without(rows icetable.Rows) Part { return p.Only(allOf(p.Files()).Except(rows)) }

func allOf(files []iceberg.DataFile) icetable.Rows {
	rows := icetable.Rows{}
	for _, file := range files {
		if file.Count() > 0 {
			rows[file.FilePath()] = icetable.AllOf(file)
		}
	}
	return rows
}

// picking returns the conditions that leave, of a group's rows, those that the part picks. They test
// a string of bits for each file, since a join would not keep the rows' order.
func (p Part) picking(group []file) []string {
	masks, first, last, isPartial := make([]string, len(group)), uint(math.MaxUint), uint(0), false
	for i, f := range group {
		picked := p.only[f.FilePath()]
		if picked == nil || int64(picked.Count()) == f.Count() {
			masks[i], first, last = "NULL::BIT", 0, max(last, uint(f.Count()))
			continue
		}
		from, _ := picked.NextSet(0)
		to, _ := picked.PreviousSet(picked.Len() - 1)
		masks[i], first, last, isPartial = "from_hex('"+bitsInHex(picked, f.Count())+"')::BIT", min(first, from), max(last, to), true
	}
	if !isPartial {
		return nil
	}
	return []string{
		fmt.Sprintf("d.file_row_number BETWEEN %d AND %d", first, last), // which lets DuckDB skip row groups
		fmt.Sprintf("get_bit(%s, d.file_row_number::INTEGER) IS DISTINCT FROM 0", perFile("d", masks)),
	}
}

func bitsInHex(set *bitset.BitSet, length int64) string {
	packed := make([]byte, (length+7)/8)
	for i, words := 0, set.Words(); i < min(len(packed), 8*len(words)); i++ {
		packed[i] = bits.Reverse8(byte(words[i/8] >> (i % 8 * 8)))
	}
	return hex.EncodeToString(packed)
}

// Find returns the rows that pass a filter.
func (p Part) Find(ctx context.Context, filter Filter) (icetable.Rows, error) {
	filter = filter.AtOneTime()
	p = p.prune(ctx, filter)
	if len(p.data) == 0 {
		return icetable.Rows{}, nil
	}
	p = p.placed()
	rows, err := p.run(ctx, "", fmt.Sprintf("#%d, #%d", len(p.fields)-1, len(p.fields)), filter, "")
	if err != nil {
		return nil, err
	}
	return p.places(rows)
}

// places reads and releases the result of a query that gives places.
func (p Part) places(rows *stream.Rows) (icetable.Rows, error) {
	defer rows.Release()
	found := icetable.Rows{}
	for rows.Next() {
		p.gather(found, rows.RecordBatch().Columns())
	}
	return found, rows.Err()
}

// gather adds the places in two columns to rows, but for nulls and for positions that a file does not have.
func (p Part) gather(rows icetable.Rows, columns []arrow.Array) {
	files, positions := columns[0].(*array.Int64), columns[1].(*array.Int64)
	var set *bitset.BitSet
	last := int64(-1)
	for i, at := range files.Int64Values() {
		if positions.IsNull(i) || uint64(positions.Value(i)) >= uint64(p.data[at].DataFile().Count()) {
			continue
		}
		if at != last {
			file := p.data[at].DataFile()
			if rows[file.FilePath()] == nil {
				rows[file.FilePath()] = bitset.New(uint(file.Count()))
			}
			set, last = rows[file.FilePath()], at
		}
		set.Set(uint(positions.Value(i)))
	}
}

// live returns the rows that are not deleted. It opens only the data files that have equality deletes.
func (p Part) live(ctx context.Context) (icetable.Rows, error) {
	var byPosition, byValue []iceberg.DataFile
	listing := p.listing()
	for _, file := range p.Files() {
		if hasContent(listing.DeletesOf(file), iceberg.EntryContentEqDeletes) {
			byValue = append(byValue, file)
		} else {
			byPosition = append(byPosition, file)
		}
	}
	deleted, err := p.Of(byPosition).deletedByPosition(ctx)
	if err != nil {
		return nil, err
	}
	found, err := p.Of(byValue).Find(ctx, Filter{})
	return found.With(allOf(byPosition).Except(deleted)), err
}

// deletedByPosition returns the rows that position delete files and deletion vectors name.
func (p Part) deletedByPosition(ctx context.Context) (icetable.Rows, error) {
	if len(p.deletes) == 0 {
		return icetable.Rows{}, nil
	}
	files, err := openFiles(ctx, p.table, p.deletes, excerpt{})
	if err != nil {
		return nil, err
	}
	deletes, err := sortDeletes(p.table, p.listing(), files)
	if err != nil {
		return nil, err
	}
	data := make([]file, len(p.data))
	for i, entry := range p.data {
		data[i] = file{DataFile: entry.DataFile(), position: i}
	}
	selects, err := deletes.deletedPositions(data)
	if err != nil || len(selects) == 0 {
		return icetable.Rows{}, err
	}
	source := stream.Source{SQL: unionAll(selects)}
	for _, f := range files {
		source.Files = append(source.Files, f.path)
	}
	rows, err := selectFrom(ctx, source, "#1::BIGINT, #2::BIGINT", Filter{}, "")
	if err != nil {
		return nil, err
	}
	return p.places(rows)
}

// view gives the rows with their columns called c0, c1 and so on, and their places as file and pos.
func (p Part) view(ctx context.Context, name string) (view stream.View, columns []string, err error) {
	for i := range p.fields {
		columns = append(columns, fmt.Sprint("c", i))
	}
	source, err := p.placed().source(ctx, "")
	source.SQL = fmt.Sprintf("FROM (%s) placed(%s, file, pos)", source.SQL, strings.Join(columns, ", "))
	return stream.View{Name: name, Source: source}, columns, err
}

// resembling returns the rows that may equal one of another part's. That is far quicker to tell than which do.
func (p Part) resembling(ctx context.Context, other Part) (icetable.Rows, error) {
	return p.findBeside(ctx, other, "SELECT file, pos FROM own WHERE hash(%[1]s) IN (SELECT hash(%[1]s) FROM other)")
}

// findBeside returns the places that a query gives. It sees the views own and other, and %[1]s stands for the list of their columns.
func (p Part) findBeside(ctx context.Context, other Part, query string) (icetable.Rows, error) {
	if len(p.data) == 0 {
		return icetable.Rows{}, nil
	}
	own, columns, err := p.view(ctx, "own")
	if err != nil {
		return nil, err
	}
	beside, _, err := other.view(ctx, "other")
	if err != nil {
		return nil, err
	}
	rows, err := stream.Run(ctx, stream.Query{SQL: fmt.Sprintf(query, strings.Join(columns, ", ")), Views: []stream.View{own, beside}})
	if err != nil {
		return nil, err
	}
	return p.places(rows)
}

// unmatched pairs the rows of two parts that have the same values, and returns those that are left of each.
// It compares text, in which the two zeros of a float differ.
func unmatched(ctx context.Context, a, b Part) (left [2]icetable.Rows, err error) {
	left = [2]icetable.Rows{{}, {}}
	if len(a.data) == 0 || len(b.data) == 0 {
		return [2]icetable.Rows{a.only, b.only}, nil
	}
	var query stream.Query
	var numbered []any
	for i, p := range []Part{a, b} {
		view, columns, err := p.view(ctx, fmt.Sprint("side", i))
		if err != nil {
			return left, err
		}
		query.Views = append(query.Views, view)
		numbered = append(numbered, fmt.Sprintf("SELECT *, row_number() OVER (PARTITION BY digest ORDER BY file, pos) AS nth "+
			"FROM (SELECT md5_number(row(%s)::VARCHAR) AS digest, file, pos FROM %s)", strings.Join(columns, ", "), view.Name))
	}
	query.SQL = fmt.Sprintf("SELECT a.file, a.pos, b.file, b.pos FROM (%s) a FULL JOIN (%s) b USING (digest, nth) WHERE a.file IS NULL OR b.file IS NULL", numbered...)
	rows, err := stream.Run(ctx, query)
	if err != nil {
		return left, err
	}
	defer rows.Release()
	for rows.Next() {
		a.gather(left[0], rows.RecordBatch().Columns()[:2])
		b.gather(left[1], rows.RecordBatch().Columns()[2:])
	}
	return left, rows.Err()
}
