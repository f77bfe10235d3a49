package modeltest

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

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
		tried++
		if tried > mostTries {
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
