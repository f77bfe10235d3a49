package sparkcheck

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/spark/sparksql"
	"github.com/lakepact/lakepact/internal/validator/checklist"
	"github.com/lakepact/lakepact/internal/validator/sample"
	"github.com/lakepact/lakepact/runtimecheck"
)

// Session is the part of a *spark.Session that validating needs.
type Session interface {
	Query(ctx context.Context, sql string) (array.RecordReader, error)
}

// A validation is the queries that judge one relation.
type validation struct {
	*Cast
	Options
	session  Session
	relation string
	findings map[*checklist.Rule]finding
}

// Validate reports what a relation's rows break. It scans them once, once more for each
// list, map and key, and again for the samples of what is broken. Samples have no row numbers.
func Validate(
	ctx context.Context, session Session, c contract.Contract, relation string, produced []contract.Column, opts Options,
) (runtimecheck.Report, error) {
	cast, err := compile(c, produced, opts)
	if err != nil {
		return runtimecheck.Report{}, err
	}
	v := &validation{cast, opts, session, relation, map[*checklist.Rule]finding{}}
	rows, err := v.checkValues(ctx)
	for _, key := range v.plan.Keys {
		if err == nil && !slices.ContainsFunc(key.Fields, func(f *checklist.Field) bool { return !writable(f) }) {
			err = v.checkKey(ctx, key)
		}
	}
	if err == nil {
		err = v.checkRows(ctx)
	}
	existing := []int64{0}
	if err == nil && rows < c.MinRows && opts.Existing != "" {
		existing, err = v.counts(ctx, "SELECT count(*) FROM "+opts.Existing)
	}
	if err != nil {
		return runtimecheck.Report{}, err
	}
	v.plan.CountRows(rows + existing[0])
	return report(v.plan, rows, v.findings), nil
}

func (v *validation) checkValues(ctx context.Context) (rows int64, err error) {
	column, froms := v.columns(v.relation), []string{v.from(v.relation)}
	byFrom := map[string][]probe{froms[0]: nil}
	for _, f := range v.plan.Columns {
		if !writable(f) {
			continue
		}
		for _, p := range probes(f, column(f)) {
			if _, ok := byFrom[p.from]; !ok {
				froms = append(froms, p.from)
			}
			byFrom[p.from] = append(byFrom[p.from], p)
		}
	}
	for _, from := range slices.Backward(froms) { // which leaves the relation's own count in rows
		if rows, err = v.scan(ctx, from, byFrom[from]); err != nil {
			return 0, err
		}
	}
	return rows, nil
}

func (v *validation) scan(ctx context.Context, from string, probes []probe) (rows int64, err error) {
	selected := []string{"count(*)"}
	for _, p := range probes {
		selected = append(selected, "count_if("+p.where+")")
	}
	counts, err := v.counts(ctx, fmt.Sprintf("SELECT %s FROM %s", strings.Join(selected, ", "), from))
	if err != nil {
		return 0, err
	}
	for i, p := range probes {
		if err := v.record(ctx, p.rule, counts[i+1], 1, fmt.Sprintf("SELECT %s%s FROM %s WHERE %s", p.value, p.key, from, p.where)); err != nil {
			return 0, err
		}
	}
	return counts[0], nil
}

func (v *validation) checkKey(ctx context.Context, key checklist.Key) error {
	values, err := v.withExisting(key)
	if err != nil {
		return err
	}
	names := make([]string, len(key.Fields))
	for i := range names {
		names[i] = fmt.Sprint("k", i)
	}
	list := strings.Join(names, ", ")
	faults := fmt.Sprintf("SELECT %s, count(*) - 1 AS n FROM (%s) GROUP BY %[1]s HAVING count(*) > 1", list, values)
	if key.Constraint.Kind == contract.References {
		allowed, err := v.referenced(ctx, key)
		if err != nil || allowed == "" {
			return key.Cannot(err)
		}
		faults = fmt.Sprintf("SELECT k0, 1L AS n FROM (%s) LEFT ANTI JOIN (%s) AS allowed(known) ON k0 = known", values, allowed)
	}
	counts, err := v.counts(ctx, "SELECT coalesce(sum(n), 0L) FROM ("+faults+")")
	if err != nil {
		return err
	}
	return v.record(ctx, key.Rule, counts[0], len(names), fmt.Sprintf("SELECT %s FROM (%s)", list, faults))
}

// withExisting selects a key's new values and, unless it names another table, those in the table already.
func (v *validation) withExisting(key checklist.Key) (string, error) {
	values := keyValues(key, v.columns(v.relation))
	if v.Existing == "" || key.Constraint.Kind == contract.References && key.Constraint.Table != v.Table {
		return values, nil
	}
	stored, err := checklist.New(v.Contract, v.Contract.Columns, checklist.Options{})
	if err != nil {
		return "", err
	}
	for _, same := range stored.Keys {
		if same.Column == key.Column && same.Name == key.Name {
			return values + " UNION ALL " + keyValues(same, func(f *checklist.Field) place {
				return place{from: v.Existing, where: "true", value: sparksql.Quote(f.To.Name)}
			}), nil
		}
	}
	return values, nil
}

// referenced selects the values that a References allows. It is "" if their column has been reported as faulty.
func (v *validation) referenced(ctx context.Context, key checklist.Key) (string, error) {
	name, relation, from := key.Constraint.Column, "", contract.Type{}
	var err error
	switch own := v.plan.Column(name); {
	case key.Constraint.Table != v.Table && v.Referenced == nil:
		err = errors.New("that table is not available")
	case key.Constraint.Table != v.Table:
		relation, from, err = v.Referenced(ctx, key.Constraint.Table, name)
	case own != nil && writable(own):
		relation, from = v.ownValues(own), own.To.Type
	case v.plan.Faulty():
		return "", nil
	default:
		err = errors.New("there is no such column")
	}
	if err != nil {
		return "", err
	}
	toKey, err := checklist.Comparison(from, key.Fields[0].To.Type)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("SELECT %s FROM %s", lenientCast(toKey, sparksql.Quote(name)), relation), nil
}

func (v *validation) ownValues(f *checklist.Field) string {
	at, name := v.columns(v.relation)(f), sparksql.Quote(f.To.Name)
	query := fmt.Sprintf("SELECT %s AS %s FROM %s", lenientCast(f, at.value), name, at.from)
	if v.Existing != "" {
		query += fmt.Sprintf(" UNION ALL SELECT %s FROM %s", name, v.Existing)
	}
	return "(" + query + ")"
}

// record takes samples from a query whose first columns hold the value, and whose others hold the row's key.
func (v *validation) record(ctx context.Context, rule *checklist.Rule, count int64, width int, examples string) error {
	if count == 0 {
		return nil
	}
	found := v.findings[rule]
	found.count += count
	rows, err := v.rows(ctx, fmt.Sprintf("%s LIMIT %d", examples, sample.Limit-len(found.samples)))
	for _, row := range rows {
		shown := runtimecheck.Sample{Value: sample.Key(row[:width])}
		if len(row) > width {
			shown.Key = sample.Key(row[width:])
		}
		found.samples = append(found.samples, shown)
	}
	v.findings[rule] = found
	return err
}

// counts runs a query that gives one row of numbers.
func (v *validation) counts(ctx context.Context, query string) ([]int64, error) {
	rows, err := v.rows(ctx, query)
	if err != nil {
		return nil, err
	}
	if len(rows) != 1 {
		return nil, fmt.Errorf("the cluster answered a count with %d rows", len(rows))
	}
	counts := make([]int64, len(rows[0]))
	for i, value := range rows[0] {
		var ok bool
		counts[i], ok = value.(int64)
		if !ok {
			return nil, fmt.Errorf("the cluster answered a count with %v", value)
		}
	}
	return counts, nil
}

func (v *validation) rows(ctx context.Context, query string) (rows [][]any, err error) {
	result, err := v.session.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	for result.Next() {
		batch := result.RecordBatch()
		for i := range int(batch.NumRows()) {
			row := make([]any, batch.NumCols())
			for j, column := range batch.Columns() {
				row[j] = sample.At(column, i)
			}
			rows = append(rows, row)
		}
	}
	return rows, result.Err()
}
