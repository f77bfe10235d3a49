package validator

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/validator/checklist"
	"github.com/lakepact/lakepact/internal/validator/sample"
)

// A validation is the state of judging one stream of batches.
type validation struct {
	plan     *checklist.Plan
	opts     Options
	checkers []*checker
	keys     []*keyCheck
	// checks is nil for a contract that has none.
	checks *rowChecks
	// aside is nil unless the rows that break the contract are set aside.
	aside *aside
	// deletions is nil unless some rows may stand for the deletion of their key.
	deletions *deletions

	rows    int64
	tallies tallies
	failed  bool
}

type tallies map[*checklist.Rule]*tally

func (t tallies) of(rule *checklist.Rule) *tally {
	if t[rule] == nil {
		t[rule] = &tally{}
	}
	return t[rule]
}

// newValidation makes cast values of every column only if they are to be delivered.
func newValidation(c contract.Contract, schema *arrow.Schema, opts Options, deliver bool) (*validation, error) {
	produced := opts.Produced
	if produced == nil {
		produced = ColumnsOf(schema)
	} else if len(produced) != schema.NumFields() {
		return nil, fmt.Errorf("%d columns are described as produced, but the batches have %d", len(produced), schema.NumFields())
	}
	producer, _ := schema.Metadata().GetValue("producer")
	pandas := producer == "pandas" || schema.Metadata().FindKey("pandas") >= 0
	plan, err := checklist.New(c, produced, checklist.Options{Projection: opts.Projection, Pandas: pandas})
	if err != nil {
		return nil, err
	}
	v := &validation{plan: plan, opts: opts, tallies: tallies{}, failed: plan.Faulty()}
	keyed := map[*checklist.Field]bool{}
	keys := plan.Keys
	if opts.SkipKeys {
		keys = nil
	}
	for _, key := range keys {
		k, err := newKeyCheck(key, plan, opts, cmp.Or(opts.MemoryLimit, defaultMemoryLimit)/int64(len(plan.Keys)))
		if err != nil && v.failed {
			continue // the column it needs has been reported
		} else if err != nil {
			return nil, err
		}
		v.keys = append(v.keys, k)
		for _, f := range k.columns() {
			keyed[f] = true
		}
	}
	for _, f := range append(plan.CheckedColumns(), plan.PrimaryKey()...) {
		keyed[f] = true
	}
	for _, f := range plan.Columns {
		v.checkers = append(v.checkers, newChecker(f, deliver && !v.failed || keyed[f]))
	}
	return v, nil
}

// load binds the row checks, and reads what the keys are checked against.
func (v *validation) load(ctx context.Context) (err error) {
	if len(v.plan.Checks) > 0 {
		if v.checks, err = openRowChecks(ctx, v.plan, v.opts.Checks); err != nil {
			return err
		}
	}
	return v.loadStored(ctx)
}

// A piece is some rows of a batch.
type piece struct {
	batch      arrow.RecordBatch
	start, end int
	// undecoded holds the text of the batch's cells that its source could not decode, by column and row.
	undecoded map[int]map[int]string
	// deleting has the slots of the rows that delete their key.
	deleting breaches
}

// A judged is one column of a piece.
type judged struct {
	arena
	values  arrow.Array
	tallies tallies
	// misfits has the slots whose value the column's type cannot hold, if the contract has row checks or rows are set aside.
	misfits map[int]bool
	// breaches are kept only if rows are set aside.
	breaches []breach
}

// check judges a piece, and hands its cast columns to deliver. After errTooLong nothing has been counted.
func (v *validation) check(p piece, deliver func(columns []arrow.Array, rows int)) error {
	results := make([]judged, len(v.checkers))
	release := func() {
		for i := range results {
			results[i].release()
			results[i] = judged{}
		}
	}
	defer release()
	shared := p.end-p.start >= worthSharing
	checkColumns := func() error {
		return inParallel(len(results), shared, func(i int) error { return v.checkColumn(v.checkers[i], p, &results[i]) })
	}
	err := checkColumns()
	if err == nil && v.deletions != nil {
		p.deleting, err = v.findDeleting(results, p.end-p.start)
	}
	// Only cast values show which rows delete, and what those rows break was counted with the rest.
	if err == nil && len(p.deleting) > 0 && slices.ContainsFunc(results, func(r judged) bool { return len(r.tallies) > 0 }) {
		release()
		err = checkColumns()
	}
	if err != nil {
		return err
	}
	columns, byField := make([]arrow.Array, len(results)), cast{}
	misfits := map[*checklist.Field]map[int]bool{}
	for i, result := range results {
		columns[i] = result.values
		if len(v.keys) > 0 || v.checks != nil {
			byField[v.checkers[i].Field] = result.values
		}
		if len(result.misfits) > 0 {
			misfits[v.checkers[i].Field] = result.misfits
		}
	}
	for _, result := range results {
		for rule, found := range result.tallies {
			v.nameRows(found.samples, byField)
			v.record(rule, *found)
		}
		for _, b := range result.breaches {
			v.aside.note(b)
		}
	}
	if v.checks != nil {
		if err := v.checkRows(p, byField, misfits); err != nil {
			return err
		}
	}
	if err := v.addKeys(p, byField, shared); err != nil {
		return err
	}
	v.rows += int64(p.end - p.start)
	if v.aside != nil && len(v.aside.breaches) > 0 {
		return v.split(p, results, deliver)
	}
	if !v.failed && len(p.deleting) > 0 {
		all, _ := breaches{}.divide(p.end - p.start)
		return v.deliverSome(p, columns, all, deliver)
	}
	if !v.failed && deliver != nil {
		deliver(columns, p.end-p.start)
	}
	return nil
}

// nameRows gives the samples of the present piece their primary keys.
func (v *validation) nameRows(samples []Sample, columns cast) {
	fields := v.plan.PrimaryKey()
	if len(fields) == 0 {
		return
	}
	for i := range samples {
		key := make([]any, len(fields))
		for j, f := range fields {
			key[j] = sample.At(columns[f], int(samples[i].Row-v.rows-1))
		}
		samples[i].Key = sample.Key(key)
	}
}

func (v *validation) checkColumn(c *checker, p piece, result *judged) error {
	values, hits, err := c.check(&result.arena, result.slice(p.batch.Column(c.Source), p.start, p.end))
	if err != nil {
		return fmt.Errorf("in column %q: %w", c.Path, err)
	}
	undecoded := p.undecoded[c.Source]
	result.values = values
	if len(hits) == 0 && len(undecoded) == 0 {
		return nil
	}
	result.tallies = tallies{}
	misfit := func(int) {}
	count := func(rule *checklist.Rule, slot int, value func() any) {
		result.tallies.of(rule).add(v.rows+1+int64(slot), value)
		if v.aside != nil {
			result.breaches = append(result.breaches, breach{slot, rule, c.Field})
		}
	}
	if v.checks != nil || v.aside != nil {
		result.misfits = map[int]bool{}
		misfit = func(slot int) { result.misfits[slot] = true }
	}
	for _, h := range hits {
		if h.rule.Name == checklist.Type {
			misfit(h.slot)
		}
		if _, ok := undecoded[p.start+h.slot]; !ok && !p.excuses(h.slot, h.rule, c.Field) {
			count(h.rule, h.slot, func() any { return sample.At(h.values, h.index) })
		}
	}
	for row, text := range undecoded {
		if row >= p.start && row < p.end {
			misfit(row - p.start)
			count(c.Misfit, row-p.start, func() any { return sample.Text(text) })
		}
	}
	return nil
}

func (v *validation) record(rule *checklist.Rule, found tally) {
	if v.opts.SkipKeys && rule.Constraint.Kind == contract.PrimaryKey {
		return
	}
	if found.count > 0 {
		v.tallies.of(rule).merge(found)
		v.failed = v.failed || !rule.Constraint.Warn && v.aside == nil
	}
}

// finish judges what holds for the table as a whole.
func (v *validation) finish(ctx context.Context) error {
	if err := v.loadRivals(ctx); err != nil {
		return err
	}
	if v.aside != nil {
		return v.finishAside(ctx)
	}
	for _, k := range v.keys {
		faults, err := k.judge(ctx, func([]byte) {})
		if err != nil {
			return err
		}
		v.record(k.Rule, faults)
	}
	v.plan.CountRows(v.rows - v.deletions.count() + v.opts.ExistingRows)
	v.failed = v.failed || v.plan.Faulty()
	return nil
}

func (v *validation) report() Report {
	report := Report{Rows: v.rows, Violations: []Violation{}}
	for _, rule := range v.plan.Rules {
		found := v.tallies[rule]
		if rule.Fault != "" {
			found = &tally{count: 1}
		}
		if found != nil {
			report.Violations = append(report.Violations, Violation{
				Column: rule.Column, Constraint: rule.Name, Check: rule.Check.Name, Count: found.count, Samples: append([]Sample{}, found.samples...),
				Warn: rule.Constraint.Warn, Message: rule.Message(found.count), Place: rule.Place,
				Quarantined: v.aside != nil && v.aside.excess == "" && rule.Fault == "" && !rule.Constraint.Warn,
			})
		}
	}
	if v.aside != nil {
		v.aside.complete(&report)
	}
	return report
}

func (v *validation) release() {
	for _, c := range v.checkers {
		c.release()
	}
	for _, k := range v.keys {
		k.index.Close()
	}
	if v.checks != nil {
		v.checks.engine.Close()
	}
	if v.aside != nil {
		v.aside.held.close()
	}
	if v.deletions != nil {
		v.deletions.held.close()
	}
}
