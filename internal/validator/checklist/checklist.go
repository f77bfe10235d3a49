// Package checklist lists what a contract asks of a produced schema, so that every
// engine checks the same things and reports them in the same words.
package checklist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/marker"
)

// The names of the rules that are not a contract.ConstraintKind.
const (
	Required = "required"
	Type     = "type"
	Missing  = "missing"
	Extra    = "extra"
	MinRows  = "min_rows"
	RowCheck = "check"
)

// A Rule is one thing that can be violated.
type Rule struct {
	Column, Name, Place string
	// Constraint is the marker behind the rule, if there is one.
	Constraint contract.Constraint
	// Check is the row check behind the rule, if there is one.
	Check contract.Check
	// Fault is set when the rule is broken whatever the values are, and says how.
	Fault string

	what string // completes "has 2 values …"
}

// Message describes a violation by this many values.
func (r *Rule) Message(count int64) string {
	if r.Fault != "" {
		return r.Fault
	}
	if r.Name == RowCheck {
		return checkMessage(r.Check, count)
	}
	noun := "values"
	if count == 1 {
		noun = "value"
	}
	return fmt.Sprintf("%q has %d %s", r.Column, count, strings.Replace(r.what, "%", noun, 1))
}

// A Field is a column, or a part of one, whose produced type the contract accepts.
type Field struct {
	Path string
	// Source is the field's position among those produced beside it.
	Source  int
	From    contract.Type
	To      contract.Column
	Verdict contract.Verdict
	// Misfit is broken by a value that cannot be cast.
	Misfit *Rule
	// Nulls are broken by a null, and Values by the values that their constraint excludes.
	Nulls, Values []*Rule
	// Fields are a struct's fields, a list's element, or a map's key and value.
	Fields []*Field
}

// A Key is a Unique, PrimaryKey or References rule, which no single batch can settle.
type Key struct {
	*Rule
	// Within leads from a column down to the parent of Fields. It is empty when they are columns.
	Within []*Field
	Fields []*Field
}

// Cannot says why the key could not be checked, and is nil for nil.
func (k Key) Cannot(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot check %s on %q: %w", k.Constraint, k.Column, err)
}

// A Plan is a contract applied to a produced schema.
type Plan struct {
	// Contract has Any resolved, and a partial contract's other columns added.
	Contract contract.Contract
	Columns  []*Field
	Keys     []Key
	Checks   []Check
	// Rules are in the order of the contract.
	Rules []*Rule

	opts Options
}

// PrimaryKey gives the columns that name a row, or nil.
func (p *Plan) PrimaryKey() []*Field {
	for _, key := range p.Keys {
		if key.Constraint.Kind == contract.PrimaryKey && len(key.Within) == 0 {
			return key.Fields
		}
	}
	return nil
}

// Options says where the produced columns come from.
type Options struct {
	// Projection drops undeclared columns and refuses casts that can fail.
	Projection bool
	// Pandas is set when the columns were a data frame's.
	Pandas bool
}

// New returns an error only for a contract that is itself unusable.
func New(c contract.Contract, produced []contract.Column, opts Options) (*Plan, error) {
	if err := usable(c.Columns); err != nil {
		return nil, err
	}
	p := &Plan{Contract: c, opts: opts}
	p.Contract.Columns = nil
	declared := c.Columns
	if c.AllowExtra {
		declared = slices.Concat(declared, undeclared(produced, declared))
	}
	sources := p.match("", produced, declared, c.Place)
	var resolved []contract.Column
	for i, column := range declared {
		column.Place = cmp.Or(column.Place, c.Place)
		if source := sources[i]; source >= 0 && p.accepts(column.Name, produced[source].Type, column) {
			column.Type = resolve(produced[source].Type, column.Type)
			resolved = append(resolved, column)
			p.Columns = append(p.Columns, p.field(nil, column.Name, source, produced[source].Type, column))
		}
	}
	p.Contract.Columns = resolved
	if len(c.PrimaryKey()) == len(p.Contract.PrimaryKey()) {
		p.primaryKey(nil, p.Columns)
	}
	if err := p.addChecks(declared); err != nil {
		return nil, err
	}
	return p, nil
}

// Faulty reports whether some rule is broken whatever the values are.
func (p *Plan) Faulty() bool {
	return slices.ContainsFunc(p.Rules, func(r *Rule) bool { return r.Fault != "" })
}

// CountRows adds a broken rule if the table has too few rows.
func (p *Plan) CountRows(rows int64) {
	if rows < p.Contract.MinRows {
		p.fault("", MinRows, p.Contract.Place, "the contract needs min_rows=%d, but the table has %d", p.Contract.MinRows, rows)
	}
}

// Refuse adds a broken rule for a field that an engine cannot handle.
func (p *Plan) Refuse(f *Field, why string) {
	p.fault(f.Path, Type, f.To.Place, "%q is %s, %s", f.Path, f.To.Type, why)
}

// Comparison returns the cast of referenced values to a key's type.
func Comparison(from, to contract.Type) (*Field, error) {
	p, err := New(contract.Contract{Columns: []contract.Column{{Type: to, Nullable: true}}}, []contract.Column{{Type: from}}, Options{})
	if err != nil || p.Faulty() {
		return nil, fmt.Errorf("%s values cannot be compared with %s ones; give both columns one type", from, to)
	}
	return p.Columns[0], nil
}

// Column returns the column with this name, or nil.
func (p *Plan) Column(name string) *Field {
	if i := slices.IndexFunc(p.Columns, func(f *Field) bool { return f.To.Name == name }); i >= 0 {
		return p.Columns[i]
	}
	return nil
}

func usable(columns []contract.Column) error {
	seen := map[string]bool{}
	for _, column := range columns {
		if seen[column.Name] {
			return fmt.Errorf("the contract declares %q twice", column.Name)
		}
		seen[column.Name] = true
		t := column.Type
		if _, ok := t.Stored(); !ok || t.Kind > contract.Any || t.Kind == contract.List && len(t.Fields) != 1 || t.Kind == contract.Map && len(t.Fields) != 2 {
			return fmt.Errorf("the contract gives %q the type %s, which cannot be declared", column.Name, t)
		}
		for _, constraint := range column.Constraints {
			if err := constraint.Fits(t); err != nil {
				return fmt.Errorf("the contract of %q is invalid: %w", column.Name, err)
			}
		}
		if err := usable(t.Fields); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) field(within []*Field, path string, source int, from contract.Type, to contract.Column) *Field {
	f := &Field{Path: path, Source: source, From: from, To: to, Verdict: contract.Cast(from, to.Type)}
	f.Misfit = p.add(&Rule{Column: path, Name: Type, Place: to.Place, what: fmt.Sprintf("%% that %s cannot hold", to.Type)})
	if kind := to.Type.Kind; f.Verdict == contract.Same && (kind.IsTimestamp() || kind == contract.Date32) {
		f.Misfit.what += "; the first and last values of its range cannot be stored, since SQL reads them as infinity: mark an open end with a null or a nearer date"
	}
	if !to.Nullable {
		f.Nulls = append(f.Nulls, p.add(&Rule{Column: path, Name: Required, Place: to.Place, what: "null %, but is required"}))
	}
	for _, constraint := range to.Constraints {
		p.constrain(within, f, constraint)
	}
	if from.Kind == contract.Null {
		return f
	}
	within = append(slices.Clip(within), f)
	parts := from.Fields
	if from.Kind == contract.List && to.Type.Kind == contract.Map {
		parts = parts[0].Type.Fields
	}
	index := positions(parts)
	for i, part := range to.Type.Fields {
		source, partFrom := i, contract.Of(contract.Null)
		if from.Kind == contract.Struct || from.Kind != to.Type.Kind {
			source = index[part.Name]
		}
		if len(parts) > 0 {
			partFrom = parts[source].Type
		}
		part.Place = cmp.Or(part.Place, to.Place)
		f.Fields = append(f.Fields, p.field(within, partPath(path, to.Type.Kind, part.Name), source, partFrom, part))
	}
	p.primaryKey(within, f.Fields)
	return f
}

func partPath(path string, parent contract.Kind, name string) string {
	switch parent {
	case contract.List:
		return path + "[]"
	case contract.Map:
		return path + "{" + name + "}"
	}
	return path + "." + name
}

func (p *Plan) constrain(within []*Field, f *Field, c contract.Constraint) {
	if err := c.Fits(f.To.Type); err != nil {
		if f.From.Kind != contract.Null { // only Any gets here, and nulls pass
			p.fault(f.Path, Type, f.To.Place, "%q is %s, but %v", f.Path, f.To.Type, err)
		}
		return
	}
	rule := &Rule{Column: f.Path, Name: string(c.Kind), Place: f.To.Place, Constraint: c}
	switch m := marker.Of(c.Kind); m.Scope {
	case marker.OneValue:
		rule.what = "% failing " + abbreviate(c)
		f.Values = append(f.Values, p.add(rule))
	case marker.AllRows:
		if c.Kind != contract.PrimaryKey { // primaryKey takes its columns together
			rule.what = "repeated %, but is " + m.Name
			p.Keys = append(p.Keys, Key{p.add(rule), within, []*Field{f}})
		}
	case marker.TargetRows:
		rule.what = fmt.Sprintf("%% not found in column %q of %s", c.Column, c.Table)
		p.Keys = append(p.Keys, Key{p.add(rule), within, []*Field{f}})
	}
}

func abbreviate(c contract.Constraint) string {
	const shown = 10
	more := len(c.Values) - shown
	c.Warn = false
	if more <= 0 {
		return c.String()
	}
	c.Values = c.Values[:shown]
	return fmt.Sprintf("%s, and %d more)", strings.TrimSuffix(c.String(), ")"), more)
}

func (p *Plan) primaryKey(within, fields []*Field) {
	key := Key{Rule: &Rule{Name: string(contract.PrimaryKey), what: "null or repeated %, but is the PrimaryKey"}, Within: within}
	var paths []string
	for _, f := range fields {
		i := slices.IndexFunc(f.To.Constraints, func(c contract.Constraint) bool { return c.Kind == contract.PrimaryKey })
		if i < 0 || f.To.Type.Kind.IsNested() {
			continue
		}
		if len(paths) == 0 || !f.To.Constraints[i].Warn {
			key.Constraint, key.Place = f.To.Constraints[i], cmp.Or(key.Place, f.To.Place)
		}
		f.Nulls, key.Fields, paths = append(f.Nulls, key.Rule), append(key.Fields, f), append(paths, f.Path)
	}
	key.Column = strings.Join(paths, ", ")
	if len(paths) > 0 {
		p.add(key.Rule)
		p.Keys = append(p.Keys, key)
	}
}

func (p *Plan) add(rule *Rule) *Rule {
	p.Rules = append(p.Rules, rule)
	return rule
}

func (p *Plan) fault(column, name, place, format string, args ...any) {
	p.add(&Rule{Column: column, Name: name, Place: place, Fault: fmt.Sprintf(format, args...)})
}
