// Package rowdiff compares the rows of two versions of a table. Identical rows cancel
// one for one, wherever they are stored. Of the rest, a removed and an added row that
// alone have some key are one changed row.
package rowdiff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

const (
	// DefaultMemory is the usual limit, in bytes.
	DefaultMemory = 2 << 30
	// Each thread holds pages that it cannot spill, so their number follows the memory.
	memoryPerThread, memoryPerColumn = 256 << 20, 256 << 10
	// Each column of a grouping or a sort takes time to plan, and memory that cannot spill.
	separateColumns = 500
)

// Options bound a comparison.
type Options struct {
	// Samples is the most to give of added rows, of removed rows, and of each column's changes.
	Samples int
	// Memory is how many bytes DuckDB may hold before it spills, or 0 for the usual number.
	Memory uint64
	// TempDir is where it spills. It defaults to the system's.
	TempDir string
}

// comparison is the state of one call of Compare.
type comparison struct {
	Options
	Result
	// pairs are the columns that are compared, of which the first keys are the key.
	pairs []pair
	keys  int
}

// Compare reads the files that two versions do not share. A table that one side lacks is nil there.
func Compare(ctx context.Context, from, to *icetable.Table, options Options) (*Result, error) {
	c := &comparison{Options: options, Result: Result{
		Key: []string{}, Columns: []ColumnChange{}, OnlyFrom: []string{}, OnlyTo: []string{}, Renamed: []Rename{}, AddedSamples: []Row{}, RemovedSamples: []Row{},
	}}
	c.Memory = cmp.Or(c.Memory, DefaultMemory)
	old, err := partOf(ctx, from, to)
	if err != nil {
		return nil, err
	}
	next, err := partOf(ctx, to, from)
	if err != nil {
		return nil, err
	}
	from, to = cmp.Or(from, to), cmp.Or(to, from)
	c.pairs, c.keys = keyFirst(from.Contract(), to.Contract(), pairColumns(from, to, &c.Result))
	for _, p := range c.pairs[:c.keys] {
		c.Key = append(c.Key, p.to.Name)
	}
	if len(c.pairs) > 0 && readFilesAlike(from, to, c.pairs) {
		old, next = old.Apart(next), next.Apart(old)
	}
	if len(c.pairs) == 0 || len(old.Files()) == 0 || len(next.Files()) == 0 {
		err = c.takeAll(ctx, old, next)
	} else {
		err = c.match(ctx, old, next)
	}
	if failure, ok := errors.AsType[*duck.Error](err); ok && failure.Kind == "Out of Memory" {
		cause, _, _ := strings.Cut(failure.Message, "\n")
		return nil, fmt.Errorf("comparing its rows takes more than %s of memory, or more than the temporary folder holds (%s); "+
			"raise --memory-limit, or set TMPDIR", humanize.IBytes(c.Memory), cause)
	}
	if err != nil {
		return nil, err
	}
	return &c.Result, nil
}

// partOf gives a version's rows or, for nil, no rows with the other's columns.
func partOf(ctx context.Context, t, other *icetable.Table) (scan.Part, error) {
	if t == nil {
		return scan.Loose(other, nil), nil
	}
	return scan.Whole(ctx, t)
}

// match has DuckDB cancel the identical rows and sort the others, which brings each key's rows together.
func (c *comparison) match(ctx context.Context, old, next scan.Part) error {
	oldView, err := viewOf(ctx, "old_rows", old)
	if err != nil {
		return err
	}
	nextView, err := viewOf(ctx, "next_rows", next)
	if err != nil {
		return err
	}
	var oldValues, nextValues []string
	for _, p := range c.pairs {
		a, b := inOneType(p.from.operand(), p.to.operand(), 0)
		oldValues, nextValues = append(oldValues, a), append(nextValues, b)
	}
	texts, names := numbered("c%d::VARCHAR", len(c.pairs)), numbered("c%d", len(c.pairs))
	if len(c.pairs) > separateColumns {
		texts, names = numbered("c%d::VARCHAR", separateColumns)+", rest", numbered("c%d", separateColumns)+", rest"
	}
	both := fmt.Sprintf("SELECT %s, -1 FROM old_rows UNION ALL SELECT %s, 1 FROM next_rows", packed(oldValues), packed(nextValues))
	query := fmt.Sprintf("SELECT %s, n FROM (SELECT %[2]s, sum(side)::BIGINT AS n FROM (%[3]s) t(%[2]s, side) GROUP BY ALL) WHERE n <> 0 ORDER BY %[2]s",
		texts, names, both)
	t := newTally(c)
	defer t.release()
	if err := c.eachRow(ctx, query, []stream.View{oldView, nextView}, t.take); err != nil {
		return err
	}
	t.finish()
	return nil
}

// packed lists values, with those beyond separateColumns in one list of texts.
func packed(values []string) string {
	if len(values) <= separateColumns {
		return strings.Join(values, ", ")
	}
	return strings.Join(values[:separateColumns], ", ") + ", [CAST(" + strings.Join(values[separateColumns:], " AS VARCHAR), CAST(") + " AS VARCHAR)]"
}

// takeAll serves where no row can match: every old one is removed, and every new one added.
func (c *comparison) takeAll(ctx context.Context, old, next scan.Part) (err error) {
	if c.Removed, err = c.firstRows(ctx, old, func(p pair) field { return p.from }, &c.RemovedSamples); err != nil {
		return err
	}
	c.Added, err = c.firstRows(ctx, next, func(p pair) field { return p.to }, &c.AddedSamples)
	return err
}

// firstRows counts a part's rows, and samples the same ones as match would.
func (c *comparison) firstRows(ctx context.Context, part scan.Part, side func(pair) field, samples *[]Row) (total int64, err error) {
	if len(part.Files()) == 0 {
		return 0, nil
	}
	total, err = part.Count(ctx, scan.Filter{})
	if err != nil || c.Samples == 0 || len(c.pairs) == 0 {
		return total, err
	}
	view, err := viewOf(ctx, "all_rows", part)
	if err != nil {
		return 0, err
	}
	var values []string
	for _, p := range c.pairs[:min(len(c.pairs), mostSampledColumns)] {
		value, _ := inOneType(side(p).operand(), side(p).operand(), 0)
		values = append(values, value)
	}
	query := fmt.Sprintf("SELECT %s, 1::BIGINT FROM (SELECT %s FROM all_rows) t(%[3]s) ORDER BY %[3]s LIMIT %[4]d",
		numbered("c%d::VARCHAR", len(values)), strings.Join(values, ", "), numbered("c%d", len(values)), c.Samples)
	return total, c.eachRow(ctx, query, []stream.View{view}, func(r row) { *samples = append(*samples, c.sample(r, len(values))) })
}

// viewOf names a part's columns as operand does, so that no user's name is in a query.
func viewOf(ctx context.Context, name string, part scan.Part) (stream.View, error) {
	source, width, err := part.Stored(ctx)
	source.SQL = "FROM (" + source.SQL + ") s(" + numbered("s%d", width) + ")"
	return stream.View{Name: name, Source: source}, err
}

func (f field) operand() operand { return operand{fmt.Sprint("s", f.position), icemeta.TypeOf(f.Type)} }

// numbered lists a pattern with each number below n.
func numbered(pattern string, n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(pattern, i)
	}
	return strings.Join(items, ", ")
}

// eachRow runs a query whose columns are texts as packed gives them, and last a count.
func (c *comparison) eachRow(ctx context.Context, query string, views []stream.View, visit func(row)) error {
	threads := min(uint64(runtime.GOMAXPROCS(0)), max(1, c.Memory/(memoryPerThread+memoryPerColumn*uint64(len(c.pairs)))))
	rows, err := stream.Run(ctx, stream.Query{SQL: query, Views: views, TempDir: c.TempDir, Settings: map[string]string{
		"memory_limit": fmt.Sprint(c.Memory, "B"), "threads": strconv.FormatUint(threads, 10),
		// This one's time grows with the square of the columns.
		"disabled_optimizers": "common_subexpressions",
	}})
	if err != nil {
		return err
	}
	defer rows.Release()
	for rows.Next() {
		for i := range int(rows.RecordBatch().NumRows()) {
			visit(row{rows.RecordBatch(), i})
		}
	}
	return rows.Err()
}
