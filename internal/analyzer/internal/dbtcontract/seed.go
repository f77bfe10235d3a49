package dbtcontract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/sql"
)

// SeedSetting is a seed's configuration.
type SeedSetting struct {
	Delimiter rune
	// Types is column_types, and Unquoted means that quote_columns is false.
	Types    map[string]string
	Unquoted bool
}

// mostSeedValues is how many different values of a column are kept.
const mostSeedValues = 64

// Seed gives what a seed's rows show, with a verdict on each key that is tested.
func Seed(path, text string, s SeedSetting, l *pipeline.Listing) facts.Inference {
	seed, err := dbt.ParseSeed(text, cmp.Or(s.Delimiter, ','))
	if err != nil {
		return facts.Inference{Output: facts.Unknown()}
	}
	var out facts.Inference
	// keys has a text for each cell that is the same for equal values, and is "" for a null.
	keys, tested := map[string][]string{}, l.Tested()
	for _, column := range seed.Columns {
		made := facts.Column{Name: column.Name, Type: seedType(l.Warehouse, column.Kind), At: column.At.In(path), Traced: true, Copy: true}
		if written, isGiven := s.Types[column.Name]; isGiven {
			made.Type = typeNamed(l.Warehouse, written)
		}
		if s.Unquoted && l.Warehouse == pipeline.PostgreSQL {
			made.Name = sql.Fold(made.Name)
		}
		if nulls := countNulls(column.Cells); nulls > 0 {
			made.Nulls, made.Cause.Message = facts.MaybeNull, "the file has "+english.Plural(nulls, "empty cell", "")+" there"
		} else if !column.HasNullWord && !seed.HasBlankLine {
			made.Nulls = facts.NeverNull
		}
		switch isTested := slices.ContainsFunc(tested, func(name string) bool { return sql.SameName(name, made.Name) }); {
		case column.HasNullWord:
		case !isTested && hasManyValues(column.Cells):
			keys[made.Name] = column.Cells
		default:
			made.Values, keys[made.Name] = seedValues(made.Type, column.Cells)
		}
		isRepeated := slices.ContainsFunc(out.Output.Columns, func(c facts.Column) bool { return sql.SameName(c.Name, made.Name) })
		if made.Name == "" || isRepeated { // dbt makes up a name for it.
			out.Output.Open = true
			continue
		}
		out.Output.Columns = append(out.Output.Columns, made)
	}
	judgeKeys(&out, l.Keys(), keys)
	return out
}

func countNulls(cells []string) (n int) {
	for _, cell := range cells {
		if cell == "" {
			n++
		}
	}
	return n
}

func hasManyValues(cells []string) bool {
	seen := map[string]bool{}
	return slices.ContainsFunc(cells, func(cell string) bool { seen[cell] = true; return len(seen) > mostSeedValues })
}

func seedType(w pipeline.Warehouse, kind dbt.SeedKind) contract.Type {
	names := [...]string{"integer", "float8", "date", "timestamp", "timestamp", "boolean", "text"}
	if w == pipeline.Spark {
		names = [...]string{"bigint", "double", "date", "timestamp", "timestamp", "boolean", "string"}
	}
	return typeNamed(w, names[kind])
}

// seedValues knows nothing of a column that has a cell which the warehouse may read in its own way.
func seedValues(t contract.Type, cells []string) (values facts.Values, keys []string) {
	keys, seen := make([]string, len(cells)), map[string]bool{}
	for i, cell := range cells {
		if cell == "" {
			continue
		}
		cast := pipeline.Test{Literals: contract.Constraint{Kind: contract.Enum, Values: []contract.Value{contract.Text(cell)}}}
		read, ok := cast.Allowed(t)
		if !ok {
			return facts.Values{}, nil
		}
		keys[i], _ = read.Values[0].Key(t)
		if !seen[keys[i]] {
			seen[keys[i]], values.Known = true, append(values.Known, facts.Literal{Value: read.Values[0]})
		}
	}
	if len(values.Known) <= mostSeedValues {
		values.Closed = true
		return values, keys
	}
	if !t.Kind.IsNumber() && !t.Kind.IsTemporal() {
		return facts.Values{}, keys
	}
	order := func(a, b facts.Literal) int { n, _ := contract.Compare(t, a.Value, b.Value); return n }
	values = facts.Between(t, new(slices.MinFunc(values.Known, order).Value), new(slices.MaxFunc(values.Known, order).Value))
	values.Gaps = true
	return values, keys
}

// judgeKeys takes the tested keys for all that there are, unless another column happens to be one.
func judgeKeys(out *facts.Inference, tested [][]string, keys map[string][]string) {
	found, grain := pipeline.NewFinder(out.Output.Columns), &out.Output.Grain
	for _, names := range tested {
		var columns [][]string
		key := facts.Key{Nullable: true}
		for _, name := range names {
			if c := found.Find(name); c != nil && keys[c.Name] != nil {
				columns, key.Columns = append(columns, keys[c.Name]), append(key.Columns, c.Name)
			}
		}
		if len(columns) < len(names) {
			continue
		}
		verdict := facts.KeyVerdict{Columns: names, Proved: true}
		if first, second := repeatedRows(columns); second > 0 {
			verdict.Proved, verdict.Repeat = false, &facts.Cause{Message: fmt.Sprintf("rows %d and %d of the file agree there", first+1, second+1)}
		} else {
			grain.Keys, grain.Closed = append(grain.Keys, key), true
		}
		out.Keys = append(out.Keys, verdict)
	}
	for i := 0; grain.Closed && i < len(out.Output.Columns); i++ {
		name := out.Output.Columns[i].Name
		_, second := repeatedRows([][]string{keys[name]})
		grain.Closed = second > 0 || slices.ContainsFunc(grain.Keys, func(key facts.Key) bool { return slices.Equal(key.Columns, []string{name}) })
	}
}

// repeatedRows finds two rows without a null that agree in these columns. The second is 0 if there are none.
func repeatedRows(columns [][]string) (first, second int) {
	seen, row := map[string]int{}, make([]string, len(columns))
	for i := range columns[0] {
		for k, column := range columns {
			row[k] = column[i]
		}
		key := strings.Join(row, "\x00")
		if earlier, isSeen := seen[key]; isSeen && !slices.Contains(row, "") {
			return earlier, i
		}
		seen[key] = i
	}
	return 0, 0
}
