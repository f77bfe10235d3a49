package validator

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/quarantine"
	"github.com/lakepact/lakepact/internal/validator/checklist"
	"github.com/lakepact/lakepact/internal/validator/sample"
)

// A QuarantineReader is a [Reader] that sets aside the rows which break the contract, and delivers the others.
// It fails only for what is no row's fault, and for too many such rows.
//
// Keys are judged after the last batch, so a row that was delivered may yet have to go. Once Next has returned false
// and Err is nil, either IsFinal holds or the rows must pass through Review. SetAside then gives all the others.
type QuarantineReader struct{ *Reader }

// NewQuarantineReader is [NewReader] with a limit on the rows that may be set aside, such as "100" or "1%".
// Options.Existing may be called twice.
func NewQuarantineReader(ctx context.Context, c contract.Contract, source array.RecordReader, opts Options, limit string) (*QuarantineReader, error) {
	most, ok := quarantine.ParseLimit(limit)
	if !ok {
		return nil, fmt.Errorf("max_quarantined must be %s, not %q", quarantine.LimitForms, limit)
	}
	r, err := NewReader(ctx, c, source, opts)
	if err != nil {
		return nil, err
	}
	v, names := r.validation, r.Contract().Names()
	schema, err := ArrowSchema(quarantine.Contract(r.Contract().Columns).Columns)
	if i := slices.IndexFunc(names, quarantine.Reserves); i >= 0 {
		err = fmt.Errorf("cannot set aside rows with a column %q, since that name is for what each row breaks; rename the column", names[i])
	}
	if err != nil {
		r.Release()
		return nil, err
	}
	v.aside = &aside{limit: most, breaches: breaches{}, held: heldRows{schema: schema, dir: opts.TempDir}}
	for _, k := range v.keys {
		if k.small != nil {
			k.repeated = k.small.Blank()
		}
	}
	return &QuarantineReader{r}, nil
}

// IsFinal reports whether the rows that were delivered keep the contract as they are.
func (q *QuarantineReader) IsFinal() bool { return !q.validation.aside.needsReview }

// aside is the state of setting rows aside.
type aside struct {
	limit quarantine.Limit
	rows  int64
	// excess says by how much the limit is passed, once it is known to be.
	excess string
	// breaches are those of the present piece.
	breaches breaches
	held     heldRows

	// faulty has, for each key that is enforced, the values that no kept row may have.
	faulty      []faultyKeys
	needsReview bool
}

// A breach is a rule that the row in one slot breaks. Column is nil for a rule about several.
type breach struct {
	slot   int
	rule   *checklist.Rule
	column *checklist.Field
}

// breaches are kept by slot.
type breaches map[int][]breach

func (all breaches) add(b breach) {
	if !slices.ContainsFunc(all[b.slot], func(other breach) bool { return other.rule == b.rule }) {
		all[b.slot] = append(all[b.slot], b)
	}
}

// divide lists the slots that have no breach, and those that have.
func (all breaches) divide(rows int) (kept, others []int) {
	isBroken := make([]bool, rows)
	for slot := range all {
		isBroken[slot] = true
	}
	kept, others = make([]int, 0, rows-len(all)), make([]int, 0, len(all))
	for slot, broken := range isBroken {
		if broken {
			others = append(others, slot)
		} else {
			kept = append(kept, slot)
		}
	}
	return kept, others
}

func only(columns []*checklist.Field) *checklist.Field {
	if len(columns) != 1 {
		return nil
	}
	return columns[0]
}

func (a *aside) note(b breach) {
	if !b.rule.Constraint.Warn {
		a.breaches.add(b)
	}
}

// split holds the rows of a piece that have a breach, and delivers the others.
func (v *validation) split(p piece, results []judged, deliver func([]arrow.Array, int)) (err error) {
	found := v.aside.breaches
	v.aside.breaches, v.aside.rows = breaches{}, v.aside.rows+int64(len(found))
	if limit := v.aside.limit; !limit.IsPercentage() && v.aside.rows > limit.Of(v.rows) {
		v.failed = true
		return nil
	}
	var a arena
	defer a.release()
	kept, others := found.divide(p.end - p.start)
	columns, held := make([]arrow.Array, len(results)), make([]arrow.Array, len(results))
	for i, result := range results {
		picks := slices.Clone(others)
		for j, slot := range picks {
			if result.misfits[slot] {
				picks[j] = -1
			}
		}
		if held[i], err = a.take(result.values, picks); err != nil {
			return err
		}
		columns[i] = result.values
	}
	reasons := make([][]reason, len(others))
	for i, slot := range others {
		for _, b := range found[slot] {
			reasons[i] = append(reasons[i], reasonFor(b.rule, p.text(b.column, slot)))
		}
	}
	if err := v.aside.held.add(held, reasons); err != nil {
		return err
	}
	return v.deliverSome(p, columns, kept, deliver)
}

// text spells a column's value as it came. It is nil for a null, and for no column.
func (p piece) text(column *checklist.Field, slot int) *string {
	if column == nil {
		return nil
	}
	if text, ok := p.undecoded[column.Source][p.start+slot]; ok {
		return &text
	}
	return sample.Whole(p.batch.Column(column.Source), p.start+slot, column.From)
}

// finishAside finds the faulty keys. Where there may be any, min_rows is for the judge of the reviewed rows.
func (v *validation) finishAside(ctx context.Context) error {
	a := v.aside
	allowed, least := a.limit.Of(v.rows), a.rows
	for _, k := range v.keys {
		faulty := faultyKeys{k, map[string]bool{}}
		if k.own != nil && v.opts.Replaceable != nil {
			if !k.Constraint.Warn {
				a.faulty = append(a.faulty, faulty)
			}
			continue // A stored row may be what it refers to.
		}
		// Each key of a whole row stands for a row of its own, so there is no use in holding more than the limit.
		faults, err := k.judge(ctx, func(key []byte) {
			if len(k.Within) > 0 || int64(len(faulty.values)) <= allowed {
				faulty.values[string(key)] = true
			}
		})
		if err != nil {
			return err
		}
		v.record(k.Rule, faults)
		if k.Constraint.Warn {
			continue
		}
		a.faulty, a.needsReview = append(a.faulty, faulty), a.needsReview || faults.count > 0 || k.own != nil && a.rows > 0
		if len(k.Within) == 0 {
			least = max(least, int64(len(faulty.values)))
		}
	}
	if err := v.setAsideDeleting(); err != nil {
		return err
	}
	v.holdToLimit(max(least, a.rows))
	if !v.failed && !a.needsReview {
		v.plan.CountRows(v.rows - a.rows - v.deletions.count() + v.opts.ExistingRows)
		v.failed = v.plan.Faulty()
	}
	return nil
}

func (v *validation) holdToLimit(broken int64) {
	a := v.aside
	if broken <= a.limit.Of(v.rows) {
		return
	}
	v.failed = true
	higher := fmt.Sprintf("%d or more", broken)
	if a.limit.IsPercentage() {
		higher = fmt.Sprintf("a larger percentage, or to a count of rows such as %d", broken)
	}
	a.excess = fmt.Sprintf("%d of the %d rows would be set aside, and max_quarantined = %s allows %d; correct the rows, or raise the limit to %s",
		broken, v.rows, a.limit, a.limit.Of(v.rows), higher)
	if a.needsReview {
		a.excess = "at least " + a.excess
	}
}

func (a *aside) complete(report *Report) {
	if a.excess == "" {
		report.Quarantined = a.rows
		return
	}
	report.Violations = append(report.Violations, Violation{Constraint: "max_quarantined", Count: 1, Samples: []Sample{}, Message: a.excess})
}
