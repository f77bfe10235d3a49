package ingest_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/quarantine"
	"github.com/lakepact/lakepact/internal/validator"
	"github.com/lakepact/lakepact/internal/writemode"
)

// An order is a row that can break every kind of constraint. N tells it from all others.
type order struct {
	N      int64   `json:"n"`
	Day    int64   `json:"day"`
	ID     *int64  `json:"id"`
	Code   *string `json:"code"`
	Parent *int64  `json:"parent"`
	Zone   *int64  `json:"zone"`
	Fare   *int64  `json:"fare"`
	Tags   []int64 `json:"tags"`
}

const (
	zones    = 5
	tooLarge = math.MaxInt32 + 1
)

var (
	notNegative = contract.Constraint{Kind: contract.Range, Min: new(contract.Int(0))}
	orderSchema = must(validator.ArrowSchema([]contract.Column{
		column("n", contract.Int64), column("day", contract.Int64), optional(column("id", contract.Int64)), optional(column("code", contract.String)),
		optional(column("parent", contract.Int64)), optional(column("zone", contract.Int64)), optional(column("fare", contract.Int64)),
		{Name: "tags", Type: contract.ListOf(column("", contract.Int64)), Nullable: true},
	}))
	orderContract = contract.Contract{
		Columns: []contract.Column{
			column("n", contract.Int64), column("day", contract.Int64),
			column("id", contract.Int64, contract.Constraint{Kind: contract.PrimaryKey}),
			optional(column("code", contract.String, contract.Constraint{Kind: contract.Unique})),
			optional(column("parent", contract.Int64, contract.Constraint{Kind: contract.References, Table: "public.t", Column: "id"})),
			optional(column("zone", contract.Int64, contract.Constraint{Kind: contract.References, Table: "public.zones", Column: "zone"})),
			column("fare", contract.Int32, notNegative),
			{Name: "tags", Type: contract.ListOf(column("", contract.Int64, notNegative, contract.Constraint{Kind: contract.Unique})), Nullable: true},
		},
		Checks: []contract.Check{{Name: "cheap", Condition: "fare + zone < 103"}},
	}
)

func randomOrders(r *rand.Rand, earlier []order, first, day int64) (rows []order) {
	rate := []int{1 << 30, 60, 12}[r.IntN(3)]
	rarely := func() bool { return r.IntN(rate) == 0 }
	for i := range r.Int64N(40) {
		n := first + i
		// Negative keys take another way through the validator than small ones.
		o := order{N: n, Day: day, ID: new(n * (1 - 2*r.Int64N(2))), Code: new(fmt.Sprint("c", n)), Zone: new(r.Int64N(zones)), Fare: new(r.Int64N(99)), Tags: []int64{2 * n, 2*n + 1}[:r.IntN(3)]}
		other := o
		if known := slices.Concat(earlier, rows); len(known) > 0 {
			other = known[r.IntN(len(known))]
		}
		if r.IntN(3) == 0 && (other.Day == day || r.IntN(3) == 0) {
			o.Parent = other.ID
		}
		for _, spoil := range []func(){
			func() { o.ID = other.ID }, func() { o.ID = nil }, func() { o.Code = other.Code }, func() { o.Code = nil },
			func() { o.Parent = new(n + 1) }, func() { o.Zone = new(int64(zones)) }, func() { o.Zone = nil },
			func() { o.Fare = nil }, func() { o.Fare = new(int64(-1)) }, func() { o.Fare = new(int64(101)) }, func() { o.Fare = new(int64(tooLarge)) },
			func() { o.Tags = slices.Concat(o.Tags, other.Tags) }, func() { o.Tags = []int64{-n, -n - 5000} },
		} {
			if rarely() {
				spoil()
			}
		}
		rows = append(rows, o)
	}
	return rows
}

// correct gives some rows the keys of stored ones. Each takes the code of the stored row before, which is free only if that is replaced.
func correct(r *rand.Rand, rows, stored []order) {
	for i := range min(len(rows), len(stored)) / 2 {
		rows[i].ID, rows[i].Code = stored[i].ID, stored[max(i-1, 0)].Code
		if i == 0 {
			rows[i].Code, rows[i].Fare = nil, new(r.Int64N(2)-1)
		} else if r.IntN(3) == 0 {
			rows[i].Code, rows[i].Tags = stored[i].Code, stored[i].Tags
		}
	}
}

// brokenAlone lists what a row breaks, but for its reference to another.
func brokenAlone(o order, all []order) (broken []string) {
	add := func(is bool, name string) {
		if is {
			broken = append(broken, name)
		}
	}
	ids, codes, tags := 0, 0, map[int64]int{}
	for _, other := range all {
		if o.ID != nil && other.ID != nil && *o.ID == *other.ID {
			ids++
		}
		if o.Code != nil && other.Code != nil && *o.Code == *other.Code {
			codes++
		}
		for _, tag := range other.Tags {
			tags[tag]++
		}
	}
	hasFare := o.Fare != nil && *o.Fare != tooLarge
	add(o.ID == nil, "id:required")
	add(ids != 1, "id:primarykey")
	add(codes > 1, "code:unique")
	add(o.Zone != nil && *o.Zone >= zones, "zone:references")
	add(o.Fare == nil, "fare:required")
	add(o.Fare != nil && !hasFare, "fare:type")
	add(hasFare && *o.Fare < 0, "fare:range")
	add(hasFare && o.Zone != nil && *o.Fare+*o.Zone >= 103, "fare, zone:check")
	add(slices.ContainsFunc(o.Tags, func(tag int64) bool { return tag < 0 }), "tags[]:range")
	add(slices.ContainsFunc(o.Tags, func(tag int64) bool { return tags[tag] > 1 }), "tags[]:unique")
	return broken
}

func lacksParent(o order, table []order) bool {
	return o.Parent != nil && !slices.ContainsFunc(table, hasID(o.Parent))
}

func hasID(id *int64) func(order) bool {
	return func(o order) bool { return id != nil && o.ID != nil && *o.ID == *id }
}

// divide is the plain reference. It gives the table after a write, and what each of the other rows breaks.
func divide(stored, rows []order, replaces bool) (table []order, aside map[int64][]string) {
	aside = map[int64][]string{}
	for before := -1; before < len(aside); {
		before = len(aside)
		kept := slices.DeleteFunc(slices.Clone(rows), func(o order) bool { return aside[o.N] != nil })
		staying := slices.DeleteFunc(slices.Clone(stored), func(o order) bool { return replaces && slices.ContainsFunc(kept, hasID(o.ID)) })
		table = slices.Concat(staying, kept)
		for _, o := range rows {
			others := staying
			if replaces {
				others = slices.DeleteFunc(slices.Clone(staying), hasID(o.ID))
			}
			broken := brokenAlone(o, slices.Concat(others, rows))
			if lacksParent(o, table) {
				broken = append(broken, "parent:references")
			}
			if broken != nil {
				aside[o.N] = broken
			}
		}
	}
	return table, aside
}

func inBatches(r *rand.Rand, rows []order) array.RecordReader {
	var batches []arrow.RecordBatch
	for chunk := range slices.Chunk(rows, 1+r.IntN(20)) {
		batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, orderSchema, bytes.NewReader(must(json.Marshal(chunk))))
		batches = append(batches, must(batch, err))
	}
	return must(array.NewRecordReader(orderSchema, batches))
}

func allZones(context.Context, string, string) (array.RecordReader, error) {
	schema := must(validator.ArrowSchema([]contract.Column{column("zone", contract.Int64)}))
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"zone":0},{"zone":1},{"zone":2},{"zone":3},{"zone":4}]`))
	return array.NewRecordReader(schema, []arrow.RecordBatch{must(batch, err)})
}

func (o order) String() string {
	return strings.NewReplacer("null", "NULL", `"`, "").Replace(string(must(json.Marshal([]any{o.N, o.Day, o.ID, o.Code, o.Parent, o.Zone, o.Fare, o.Tags}))))
}

const (
	orderCells = `'[' || n, day, id, code, parent, zone, %s, replace(coalesce(tags::VARCHAR, 'NULL'), ' ', '') || ']'`
	// fareAsItCame looks in the list for a value that the column cannot hold.
	fareAsItCame = `coalesce(fare::VARCHAR, [v.value FOR v IN _violations IF v."constraint" = 'type'][1])`
	brokenCell   = `array_to_string(list_sort([v."column" || ':' || v."constraint" FOR v IN _violations]), '+')`
)

func TestRandomRowsEndInExactlyOneTable(t *testing.T) {
	l, seen := newLake(t), map[string]int{}
	checks := validator.NewCheckCache(l.ctx)
	defer checks.Close()
	for seed := range uint64(5) {
		r := rand.New(rand.NewPCG(seed, 20))
		var stored []order
		var written ingest.Result
		type asideRow struct {
			day  int64
			text string
		}
		setAside := map[int64]asideRow{}
		for step := range int64(5) {
			mode, day := []writemode.Mode{writemode.Replace, writemode.Append, writemode.Overwrite, writemode.Upsert, writemode.Upsert}[r.IntN(5)], r.Int64N(2)
			goes := func(d int64) bool { return mode == writemode.Replace || mode == writemode.Overwrite && d == day }
			staying := slices.DeleteFunc(slices.Clone(stored), func(o order) bool { return goes(o.Day) })
			rows := randomOrders(r, stored, 100*step+1, day)
			if mode == writemode.Upsert {
				correct(r, rows, stored)
			}
			table, aside := divide(staying, rows, mode == writemode.Upsert)
			most := int64(max(len(aside)+[]int{0, 0, 0, 50, -1}[r.IntN(5)], 0))
			request := ingest.Request{
				Change:     icetable.Change{Name: "public.t", Base: written.Table, Mode: mode, Contract: orderContract, Declared: true, PartitionedBy: []string{"day"}},
				Check:      validator.Options{Referenced: allZones, Checks: checks},
				Quarantine: &ingest.Quarantine{Limit: quarantine.Limit(fmt.Sprint(most))},
			}
			request.Contract.MinRows = int64(len(table) + []int{0, 0, 0, 0, 0, 1}[r.IntN(6)])
			if mode == writemode.Overwrite {
				request.Filter.SQL = fmt.Sprint("day = ", day)
			}
			if written.Quarantine != nil {
				request.Quarantine.Base = written.Quarantine.Table
			}
			refusal := ""
			switch {
			case int64(len(aside)) > most:
				refusal = "error[max_quarantined]"
			case request.Contract.MinRows > int64(len(table)):
				refusal = "error[min_rows]"
			case slices.ContainsFunc(staying, func(o order) bool { return lacksParent(o, table) }):
				refusal = "error[references]"
			}
			seen[refusal]++
			files := l.files()
			result, err := ingest.Write(l.ctx, l.Warehouse, request, inBatches(r, rows))
			if _, isRefused := errors.AsType[*validator.Failure](err); refusal != "" && isRefused && strings.Contains(err.Error(), refusal) {
				if !slices.Equal(files, l.files()) {
					t.Fatalf("seed %d, step %d: a refused write left files", seed, step)
				}
				continue
			}
			if err != nil || refusal != "" || result.Report.Rows != int64(len(rows)) || result.Report.Quarantined != int64(len(aside)) {
				t.Fatalf("seed %d, step %d: got %v and %+v, want %q and %d rows set aside", seed, step, err, result.Report, refusal, len(aside))
			}
			stored, written = table, result
			maps.DeleteFunc(setAside, func(_ int64, row asideRow) bool { return goes(row.day) })
			for _, o := range rows {
				if aside[o.N] != nil {
					setAside[o.N] = asideRow{o.Day, o.String() + "," + strings.Join(slices.Sorted(slices.Values(aside[o.N])), "+")}
				}
				for _, broken := range aside[o.N] {
					seen[broken]++
				}
			}
			var want []string
			for _, n := range slices.Sorted(maps.Keys(setAside)) {
				want = append(want, setAside[n].text)
			}
			l.expect(written.Table, "SELECT "+fmt.Sprintf(orderCells, "fare")+" FROM t ORDER BY n", strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(stored), "["), "]"))
			l.expect(written.Quarantine.Table, "SELECT "+fmt.Sprintf(orderCells, fareAsItCame)+", "+brokenCell+" FROM t ORDER BY n", strings.Join(want, " "))
			if t.Failed() {
				t.Fatalf("seed %d, step %d, %s", seed, step, mode)
			}
		}
	}
	delete(seen, "error[references]") // It is too rare for so few seeds.
	if len(seen) != 14 {
		t.Errorf("some of the 11 breaches and 3 outcomes never came about: %v", seen)
	}
}
