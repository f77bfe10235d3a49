package duck

import (
	"errors"
	"strings"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/lakepact/lakepact/contract"
)

// Query is a query to bind over empty tables. Its outline in parsers/sql must have no faults.
type Query struct {
	SQL string
	// Namespace is where its bare table names live.
	Namespace  string
	Tables     []Table
	Parameters []Parameter
	// Variants are other values for the parameters, to bind the query with too.
	Variants [][]Parameter
	// Plan asks for Bound.Plan too.
	Plan bool
	// Exact asks for Bound.Types in place of Bound.Columns.
	Exact bool
	// Run evaluates it too, to learn whether its constants can be read. It must be the checker's own text, and read no table.
	Run bool
}

// Table is an empty table.
type Table struct {
	// Name is "namespace.name".
	Name string
	// Columns is its SQL column list, as ColumnList writes it.
	Columns string
}

// ColumnList writes the columns of a Table, and returns those that DuckDB has no
// type for. They stand in the list as VARCHAR, so that their names still bind.
func ColumnList(columns []contract.Column) (list string, untyped []string) {
	var b strings.Builder
	for i, column := range columns {
		name, ok := TypeName(column.Type)
		if !ok {
			name, untyped = "VARCHAR", append(untyped, column.Name)
		}
		if i > 0 {
			b.WriteByte(',')
		}
		b.WriteString(Quote(column.Name))
		b.WriteByte(' ')
		b.WriteString(name)
	}
	return b.String(), untyped
}

// Bound is the binder's answer: the output columns, an error in the query, or why it has neither.
type Bound struct {
	Columns []contract.Column
	// Types has each column's type as DuckDB prints it.
	Types     []string
	Error     *Error
	Unchecked string
	// Variants has an answer for each of the query's.
	Variants []Bound
	// Plan is the query's json_serialize_plan, or "" if DuckDB gave none.
	Plan string
}

// session is a connection of a Binder.
type session struct {
	*Conn
	namespace string
}

func (s *session) bind(q Query) Bound {
	if s.namespace != q.Namespace {
		if err := s.Exec("SET schema = " + Literal(Quote(q.Namespace))); err != nil {
			return Bound{Unchecked: "DuckDB cannot use its namespace: " + err.Error()}
		}
		s.namespace = q.Namespace
	}
	bound := s.answer(q)
	for _, parameters := range q.Variants {
		bound.Variants = append(bound.Variants, s.answer(Query{SQL: q.SQL, Parameters: parameters}))
	}
	return bound
}

func (s *session) answer(q Query) Bound {
	var bound Bound
	var err error
	if q.Exact {
		bound.Types, err = s.types(q)
	} else {
		bound.Columns, err = s.columns(q)
	}
	if err == nil && q.Run {
		err = s.Exec(q.SQL)
	}
	var failure *Error
	switch {
	case err == nil && q.Plan:
		plan, _ := s.Plan(q.SQL, q.Parameters, false)
		return Bound{Columns: bound.Columns, Plan: plan}
	case err == nil:
		return bound
	case errors.As(err, &failure) && !failure.ofTheEngine():
		return Bound{Error: failure}
	}
	return Bound{Unchecked: "DuckDB could not bind it: " + err.Error()}
}

// ofTheEngine tells trouble in DuckDB from a fault in the query.
func (e *Error) ofTheEngine() bool {
	switch strings.ToLower(e.Kind) {
	case "internal", "fatal", "interrupt", "out of memory":
		return true
	}
	return false
}

func (s *session) columns(q Query) ([]contract.Column, error) {
	if len(q.Parameters) > 0 {
		return s.describe(q)
	}
	statement, err := s.Prepare(q.SQL)
	if err != nil {
		return nil, err
	}
	defer mapping.DestroyPrepare(&statement)
	return ResultColumns(statement), nil
}

const describePrefix = "DESCRIBE "

func (s *session) types(q Query) (types []string, err error) {
	rows, err := s.Strings(describePrefix+q.SQL, q.Parameters...)
	for _, row := range rows {
		types = append(types, row[1])
	}
	return types, err
}

// describe binds with the parameters' values. Without them DuckDB leaves types
// unknown and hides errors.
func (s *session) describe(q Query) ([]contract.Column, error) {
	rows, err := s.Strings(describePrefix+q.SQL, s.Fit(q.SQL, q.Parameters)...)
	if failure := (*Error)(nil); errors.As(err, &failure) && failure.Located {
		failure.Span = failure.Span.Shift(-len(describePrefix))
	}
	if err != nil {
		return nil, err
	}
	casts := make([]string, len(rows))
	for i, row := range rows {
		casts[i] = "NULL::" + row[1]
	}
	columns, err := s.columns(Query{SQL: "SELECT " + strings.Join(casts, ", ")})
	if err != nil {
		columns = make([]contract.Column, len(rows))
	}
	for i, row := range rows {
		columns[i].Name = row[0]
	}
	return columns, nil
}

func (s *session) parse(texts []string) ([]string, error) {
	statement, err := s.Prepare(`SELECT json_serialize_sql(unnest($1::VARCHAR[]), skip_null := true, skip_empty := true, skip_default := true)`)
	if err != nil {
		return nil, err
	}
	defer mapping.DestroyPrepare(&statement)
	values := make([]mapping.Value, len(texts))
	for i, text := range texts {
		values[i] = mapping.CreateVarcharLength(text, mapping.IdxT(len(text)))
		defer mapping.DestroyValue(&values[i])
	}
	varchar := mapping.CreateLogicalType(mapping.TypeVarchar)
	defer mapping.DestroyLogicalType(&varchar)
	list := mapping.CreateListValue(varchar, values)
	defer mapping.DestroyValue(&list)
	mapping.BindValue(statement, 1, list)
	rows, err := readStrings(statement)
	trees := make([]string, len(rows))
	for i, row := range rows {
		trees[i] = row[0]
	}
	return trees, err
}
