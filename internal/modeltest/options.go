package modeltest

import (
	"math/big"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/testfile"
)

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
