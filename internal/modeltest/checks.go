package modeltest

import (
	"context"
	"iter"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/internal/testfile"
	"github.com/lakepact/lakepact/parsers/sql"
)

// rowCheck is a row check with the positions of its columns, and the numbers and texts that it writes.
type rowCheck struct {
	columns  []int
	literals []string
}

// search looks for filled values that keep a table's row checks. DuckDB judges each row that it tries.
type search struct {
	*filler
	t          *table
	checks     []rowCheck
	conditions *stream.Conditions
}

// keepChecks changes the filled values of each row that breaks a check. It leaves a row with no such value to the validator.
func (f *filler) keepChecks(ctx context.Context, t *table) (err error) {
	s := &search{filler: f, t: t}
	var texts []string
	for _, check := range t.contract.Checks {
		if _, fault := rowcheck.Parse(check.Condition); fault != nil {
			return nil
		}
		var read rowCheck
		for _, name := range rowcheck.Needs(t.contract, check) {
			read.columns = append(read.columns, t.position(name))
		}
		for token := range sql.Tokens(check.Condition) {
			if token.Kind == sql.Number || token.Kind == sql.String {
				read.literals = append(read.literals, token.Name(check.Condition))
			}
		}
		// A value over which the condition fails is only a wrong try.
		s.checks, texts = append(s.checks, read), append(texts, "coalesce(try(("+check.Condition+"\n) IS NOT FALSE), false)")
	}
	if s.conditions, err = stream.NewConditions(ctx, schemaOf(t.contract.Columns), t.contract.Columns, texts); err != nil {
		return ctx.Err() // The validator says what is wrong with the check.
	}
	defer s.conditions.Close()
	broken, err := s.conditions.Breaking(batchOf(t.contract.Columns, t.rows))
	if err != nil {
		return err
	}
	for check, rows := range broken {
		for _, row := range rows {
			checks, free := s.group(row, check)
			if len(free) == 0 {
				continue
			}
			if found, err := s.mend(row, checks, free); !found {
				s.askFor(row, checks, free)
				return err
			}
		}
	}
	return nil
}

func (s *search) askFor(row int, checks, free []int) {
	var columns, conditions []string
	for _, i := range free {
		columns = append(columns, strconv.Quote(s.t.contract.Columns[i].Name))
	}
	for _, check := range checks {
		conditions = append(conditions, s.t.contract.Checks[check].String())
	}
	d := diag.New(testfile.Invalid, s.t.rows[row].At, "no value of %s was found with which this row keeps the contract of %q", english.WordSeries(columns, "or"), s.t.title)
	s.problems = append(s.problems, d.WithHelp("give what this needs: %s", strings.Join(conditions, "; ")))
}

// isFree reports whether the search may change a value.
func (s *search) isFree(row, i int) bool {
	column := &s.t.contract.Columns[i]
	return s.t.rows[row].Parts[i].At.File == "" && !s.pinned[column] && !column.Type.Untyped
}

// group gives the checks that share free columns with one, at any distance, and those columns.
func (s *search) group(row, first int) (checks, free []int) {
	checks = []int{first}
	for k := 0; k < len(checks); k++ {
		for _, i := range s.checks[checks[k]].columns {
			if !s.isFree(row, i) || slices.Contains(free, i) {
				continue
			}
			free = append(free, i)
			for other, check := range s.checks {
				if slices.Contains(check.columns, i) && !slices.Contains(checks, other) {
					checks = append(checks, other)
				}
			}
		}
	}
	slices.Sort(free)
	return checks, free
}

// mostTries bounds the combinations for one row and one group of checks.
const mostTries = 20_000

// mend tries combinations in growing batches, the smallest changes first.
func (s *search) mend(row int, checks, free []int) (found bool, err error) {
	options, sizes := make([][]testfile.Value, len(free)), make([]int, len(free))
	for k, i := range free {
		options[k] = s.options(row, i, checks)
		sizes[k] = len(options[k])
	}
	var batch []testfile.Value
	tried, repeatsKey := 0, s.keyTest(row, free)
	for picks := range combinations(sizes) {
		candidate := s.t.rows[row]
		candidate.Parts = slices.Clone(candidate.Parts)
		for k, i := range free {
			candidate.Parts[i] = options[k][picks[k]]
		}
		if !repeatsKey(candidate) {
			batch = append(batch, candidate)
		}
		if tried++; tried > mostTries {
			break
		}
		if len(batch) >= max(32, tried/2) {
			if found, err = s.takeFirst(row, batch, checks); found || err != nil {
				return found, err
			}
			batch = nil
		}
	}
	return s.takeFirst(row, batch, checks)
}

func (s *search) takeFirst(row int, candidates []testfile.Value, checks []int) (bool, error) {
	if len(candidates) == 0 {
		return false, nil
	}
	broken, err := s.conditions.Breaking(batchOf(s.t.contract.Columns, candidates))
	if err != nil {
		return false, err
	}
	fails := make([]bool, len(candidates))
	for _, check := range checks {
		for _, n := range broken[check] {
			fails[n] = true
		}
	}
	first := slices.Index(fails, false)
	if first >= 0 {
		s.t.rows[row] = candidates[first]
	}
	return first >= 0, nil
}

// keyTest returns a test of whether a candidate for a row would repeat another row's key.
func (s *search) keyTest(row int, free []int) func(testfile.Value) bool {
	keys := slices.DeleteFunc(s.t.keys(), func(key []int) bool {
		return !slices.ContainsFunc(key, func(i int) bool { return slices.Contains(free, i) })
	})
	used := make([]map[string]bool, len(keys))
	for k, key := range keys {
		used[k] = map[string]bool{}
		for n, other := range s.t.rows {
			if n != row && other.Parts[key[0]].State != testfile.Null {
				used[k][keyText(other, key)] = true
			}
		}
	}
	return func(candidate testfile.Value) bool {
		for k, key := range keys {
			if used[k][keyText(candidate, key)] {
				return true
			}
		}
		return false
	}
}

// combinations gives a position below each size, in the order of the positions' sum. The slice is reused.
func combinations(sizes []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		// room has the largest sum of the positions from each one on.
		picks, room := make([]int, len(sizes)), make([]int, len(sizes)+1)
		for k, size := range slices.Backward(sizes) {
			room[k] = room[k+1] + size - 1
		}
		var spread func(k, sum int) bool
		spread = func(k, sum int) bool {
			if k == len(sizes) {
				return yield(picks)
			}
			for picks[k] = max(0, sum-room[k+1]); picks[k] <= min(sum, sizes[k]-1); picks[k]++ {
				if !spread(k+1, sum-picks[k]) {
					return false
				}
			}
			return true
		}
		for sum := 0; sum <= room[0] && spread(0, sum); sum++ {
			continue
		}
	}
}

// options lists the values to try in a column: its present one, its first choices, and those that the checks and the row suggest.
func (s *search) options(row, i int, checks []int) []testfile.Value {
	column, parts := s.t.contract.Columns[i], s.t.rows[row].Parts
	options := []testfile.Value{parts[i]}
	if column.Type.Kind.IsNested() {
		options = append(options, s.nestedOptions(column)...)
	} else {
		var near []string
		for _, check := range checks {
			for _, other := range s.checks[check].columns {
				if parts[other].State == testfile.Present && other != i {
					near = append(near, parts[other].Text)
				}
			}
			near = append(near, s.checks[check].literals...)
		}
		allowed, seen := s.limitsOf(column, false), map[string]bool{parts[i].Text: parts[i].State == testfile.Present}
		first := s.choices(column, 12)
		for _, text := range slices.Concat(first[:min(len(first), 2)], suggested(near, column.Type), first, s.choices(column, len(s.t.rows)+12)) {
			if text, err := testfile.Scalar(text, column.Type); err == nil && !seen[text] && allowed.allows(text) {
				options, seen[text] = append(options, testfile.Of(text)), true
			}
		}
	}
	if column.Nullable && !column.Has(contract.PrimaryKey) && parts[i].State != testfile.Null {
		options = slices.Insert(options, min(len(options), 3), testfile.Value{State: testfile.Null})
	}
	return options
}

// nestedOptions gives a struct, or lists of a few lengths.
func (s *search) nestedOptions(column contract.Column) (options []testfile.Value) {
	for length := range min(s.limitsOf(column, false).longest, 3) + 1 {
		longer := column
		longer.Constraints = append(slices.Clip(column.Constraints), contract.Constraint{Kind: contract.Length, Min: new(contract.Int(int64(length)))})
		if v := (testfile.Value{}); s.complete(&longer, &v, false) {
			options = append(options, v)
		}
	}
	return options
}

// suggested gives some values themselves and, for an ordered type, those around them and what two of them add or multiply to.
func suggested(near []string, t contract.Type) (texts []string) {
	if !t.Kind.IsNumber() && !t.Kind.IsTemporal() {
		return near
	}
	var bases, found []*big.Rat
	for _, text := range near {
		if t.Kind == contract.Date32 {
			text = text[:min(len(text), len("2000-01-01"))]
		}
		if position, err := testfile.Ordinal(text, t); err == nil {
			bases = append(bases, position)
		}
	}
	low, high, finest := testfile.Extent(t)
	for _, distance := range []*big.Rat{new(big.Rat), unit(t), finest, times(unit(t), 1000), times(unit(t), 86400)} {
		for _, base := range bases {
			found = append(found, new(big.Rat).Add(base, distance), new(big.Rat).Sub(base, distance))
		}
	}
	if t.Kind.IsNumber() {
		found = slices.Insert(found, min(len(found), 4*len(bases)), arithmetic(bases)...)
	}
	for _, position := range found {
		isValue := t.Kind.IsFloat() || new(big.Rat).Quo(position, finest).IsInt()
		if isValue && position.Cmp(low) >= 0 && position.Cmp(high) <= 0 {
			texts = append(texts, testfile.OfOrdinal(position, t))
		}
	}
	return texts
}

func times(r *big.Rat, n int64) *big.Rat { return r.Mul(r, big.NewRat(n, 1)) }

func arithmetic(bases []*big.Rat) []*big.Rat {
	sum := new(big.Rat)
	results := []*big.Rat{new(big.Rat), sum, big.NewRat(-1, 1)}
	for i, a := range bases {
		sum.Add(sum, a)
		for k, b := range bases {
			if k != i {
				results = append(results, new(big.Rat).Add(a, b), new(big.Rat).Sub(a, b), new(big.Rat).Mul(a, b))
			}
			if k != i && b.Sign() != 0 {
				results = append(results, new(big.Rat).Quo(a, b))
			}
		}
	}
	return results
}
