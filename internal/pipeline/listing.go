package pipeline

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
)

// Listing is what a dbt project says of a table. Unlike a Schema, it casts nothing, and may leave out any column.
type Listing struct {
	// At is the table's name in the YAML, and zero if it has no entry there.
	At      diag.Location
	Doc     string
	Columns []ListedColumn
	// Tests has the constraints of an enforced contract too.
	Tests     []Test
	Warehouse Warehouse
	// Outdated names the macro or the file whose change since the last compile keeps its code from being followed, if one does.
	Outdated string
	// Enforced means that dbt refuses a query whose columns or types are not the listed ones.
	Enforced bool
	// Inserted means that the table is made with the listed columns, and the query's rows are then put in.
	Inserted bool
	// OtherRows means that the table may hold rows which its query does not give, such as those of earlier runs,
	// or those of the query that the next compile makes of it.
	OtherRows bool
	// Seed means that its facts are those of a file's rows, and Source that the project does not make it.
	Seed, Source bool
}

// Warehouse is the engine behind a dbt project.
type Warehouse uint8

// The warehouses.
const (
	OtherWarehouse Warehouse = iota
	DuckDB
	PostgreSQL
	Spark
)

// ListedColumn is a column in dbt's YAML.
type ListedColumn struct {
	ColumnName
	Doc string
	// DataType is as written, and Type is unknown if that could not be read.
	DataType Name
	Type     contract.Type
}

// ColumnName is a name as the warehouse takes it, without quotes.
type ColumnName struct {
	Name
	// Doubtful means that dbt pastes it into SQL where it may be something else, such as a keyword or an expression.
	Doubtful bool
}

// TestKind says what a test asks of a table.
type TestKind uint8

// The kinds. A null passes all but NotNull and UniqueWithNulls.
const (
	// OtherTest is one whose meaning is not known.
	OtherTest TestKind = iota
	NotNull
	Unique
	// UniqueWithNulls takes two nulls for equal.
	UniqueWithNulls
	// Accepted is an Enum or a Range.
	Accepted
	Relationship
	Expression
)

// Test is a data test, or a constraint of an enforced contract.
type Test struct {
	Kind TestKind
	// Name is such as not_null.
	Name         Name
	IsConstraint bool
	Columns      []ColumnName
	// Runs means that it is surely enabled, so that it fails if it names a column which is not there.
	Runs bool
	// Holds means that a build stops for any row that breaks it, so that readers can rely on it.
	Holds bool
	// Provable means that it passes if no row breaks it.
	Provable bool

	// Literals has the values of an Accepted as SQL writes them. Allowed gives them in a column's type.
	Literals contract.Constraint
	// Target is the table and Field the column that a Relationship leads to.
	Target string
	Field  ColumnName
	// Condition is an Expression's, and Where picks the rows that are tested.
	Condition, Where Name
	// RowCheck, if it is set, is a condition that no row may make false for the test to pass.
	RowCheck string
}

// Conditions lists the SQL that the test holds.
func (t *Test) Conditions() []Name {
	return slices.DeleteFunc([]Name{t.Where, t.Condition}, func(n Name) bool { return n.Text == "" })
}

// Key gives the names of the columns that the test takes for unique, or none.
func (t *Test) Key() (names []string) {
	for i := 0; i < len(t.Columns) && (t.Kind == Unique || t.Kind == UniqueWithNulls); i++ {
		names = append(names, t.Columns[i].Text)
	}
	return names
}

var plainInteger = regexp.MustCompile(`^-?\d+$`)

// Allowed gives an Accepted over a type, unless the warehouse might refuse a value or compare it in another way.
func (t *Test) Allowed(over contract.Type) (contract.Constraint, bool) {
	isRead := over.Known() && over.Kind != contract.Float32 && !over.Kind.IsZoned() && over.Kind != contract.Binary
	read := func(v *contract.Value) *contract.Value {
		switch {
		case v == nil || v.Kind != contract.TextValue:
		case over.Kind == contract.Bool && strings.EqualFold(v.Text, "true"), over.Kind == contract.Bool && strings.EqualFold(v.Text, "false"):
			return new(contract.Boolean(strings.EqualFold(v.Text, "true")))
		case over.Kind.IsNumber():
			number, isNumber := contract.Number(v.Text)
			isRead = isRead && isNumber && (!over.Kind.IsInteger() || plainInteger.MatchString(v.Text) && fitsNarrow(v.Text, over.Kind))
			return &number
		}
		return v
	}
	allowed := contract.Constraint{Kind: t.Literals.Kind, Min: read(t.Literals.Min), Max: read(t.Literals.Max)}
	for _, value := range t.Literals.Values {
		allowed.Values = append(allowed.Values, *read(&value))
	}
	return allowed, isRead && allowed.Fits(over) == nil
}

// fitsNarrow answers for the kinds of integer that no contract declares, by the range that all of them have.
func fitsNarrow(digits string, kind contract.Kind) bool {
	_, err := strconv.ParseUint(digits, 10, 7)
	return err == nil || kind == contract.Int32 || kind == contract.Int64 || kind == contract.Int128
}

// Keys lists the sets of columns that the tests take for unique.
func (l *Listing) Keys() (keys [][]string) {
	for i := range l.Tests {
		key := l.Tests[i].Key()
		if key != nil && !slices.ContainsFunc(keys, func(other []string) bool { return slices.Equal(key, other) }) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Tested lists the names of the columns that the tests are on.
func (l *Listing) Tested() (names []string) {
	for i := range l.Tests {
		for _, column := range l.Tests[i].Columns {
			names = append(names, column.Text)
		}
	}
	return names
}

// RowChecks has one for each test that has a RowCheck, named by the test's position.
func (l *Listing) RowChecks() (checks []contract.Check) {
	for i := range l.Tests {
		if condition := l.Tests[i].RowCheck; condition != "" {
			checks = append(checks, contract.Check{Name: strconv.Itoa(i), Condition: condition})
		}
	}
	return checks
}

// Column finds a listed column in any case, or returns nil. If it is listed twice, the last one counts.
func (l *Listing) Column(name string) *ListedColumn {
	for i := len(l.Columns) - 1; i >= 0; i-- {
		if ident.Fold(l.Columns[i].Text) == ident.Fold(name) {
			return &l.Columns[i]
		}
	}
	return nil
}

// Count gives the numbers of tests, of constraints and of columns under contract.
func (l *Listing) Count() (tests, constraints, columns int) {
	for i := range l.Tests {
		if l.Tests[i].IsConstraint {
			constraints++
		}
	}
	if l.Enforced {
		columns = len(l.Columns)
	}
	return len(l.Tests) - constraints, constraints, columns
}

// Changes reports whether putting a column of this type into the table may round its values.
func (l *Listing) Changes(made *facts.Column) bool {
	if !l.Inserted || l.Warehouse == DuckDB {
		return false
	}
	listed := l.Column(made.Name)
	return listed == nil || !listed.Type.Known() || !listed.Type.Equal(made.Type) && !listed.Type.Kind.IsInteger() && listed.Type.Kind != contract.String
}
