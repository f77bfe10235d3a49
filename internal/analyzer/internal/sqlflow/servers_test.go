package sqlflow_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/spark"
	"github.com/lakepact/lakepact/internal/spark/sparksql"
)

// server is a real engine of another dialect. Its rows are written as engine.run writes them.
type server interface {
	// load copies a table from DuckDB.
	load(t *testing.T, from *engine, name string)
	columns(sql string) ([]contract.Column, error)
	rows(sql string) ([][]string, error)
}

type sparkServer struct{ *spark.Session }

func openSpark(t *testing.T, ansi bool) server {
	address := os.Getenv("LAKEPACT_TEST_SPARK")
	if address == "" {
		t.Skip("run this with scripts/with-spark")
	}
	// Compiling a query takes longer than interpreting it over a few rows.
	session, err := spark.Open(t.Context(), address, map[string]string{
		"spark.sql.ansi.enabled": fmt.Sprint(ansi), "spark.sql.shuffle.partitions": "1", "spark.sql.adaptive.enabled": "false",
		"spark.sql.codegen.wholeStage": "false", "spark.sql.codegen.factoryMode": "NO_CODEGEN",
	})
	must(t, err)
	t.Cleanup(session.Close)
	return sparkServer{session}
}

func (s sparkServer) load(t *testing.T, from *engine, name string) {
	file := filepath.Join(t.TempDir(), name+".parquet")
	must(t, from.Exec("COPY "+name+" TO "+duck.Literal(file)))
	var columns []string
	for _, c := range from.tables[name].Columns {
		typeName, _ := sparksql.TypeName(c.Type)
		columns = append(columns, sparksql.Quote(c.Name)+" "+typeName)
	}
	must(t, s.Exec(t.Context(), fmt.Sprintf("CREATE OR REPLACE TEMP VIEW %s (%s) USING parquet OPTIONS (path %s)", name, strings.Join(columns, ", "), spark.Literal(file))))
}

func (s sparkServer) columns(sql string) ([]contract.Column, error) {
	return s.Columns(context.Background(), sql)
}

func (s sparkServer) rows(sql string) (rows [][]string, err error) {
	reader, err := s.Query(context.Background(), sql)
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	for reader.Next() {
		batch := reader.RecordBatch()
		for i := range int(batch.NumRows()) {
			row := make([]string, batch.NumCols())
			for j, column := range batch.Columns() {
				if !column.IsNull(i) && column.DataType().Name() != "null" {
					row[j] = "=" + column.ValueStr(i)
				}
			}
			rows = append(rows, row)
		}
	}
	return rows, reader.Err()
}

type postgresServer struct{ *pgconn.PgConn }

func openPostgreSQL(t *testing.T) server {
	address := os.Getenv("LAKEPACT_TEST_POSTGRES")
	if address == "" {
		t.Skip("run this with scripts/with-services")
	}
	conn, err := pgconn.Connect(t.Context(), address)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	must(t, conn.Exec(t.Context(), "SET jit = off").Close())
	return postgresServer{conn}
}

var postgresKinds = map[uint32]contract.Kind{
	pgtype.BoolOID: contract.Bool, pgtype.Int2OID: contract.Int16, pgtype.Int4OID: contract.Int32, pgtype.Int8OID: contract.Int64,
	pgtype.Float4OID: contract.Float32, pgtype.Float8OID: contract.Float64, pgtype.TextOID: contract.String, pgtype.VarcharOID: contract.String,
	pgtype.NameOID: contract.String, pgtype.ByteaOID: contract.Binary, pgtype.UUIDOID: contract.UUID, pgtype.DateOID: contract.Date32,
	pgtype.TimeOID: contract.Time, pgtype.TimestampOID: contract.TimestampMicro, pgtype.TimestamptzOID: contract.TimestampMicroUTC,
}

var postgresElements = map[uint32]uint32{pgtype.TextArrayOID: pgtype.TextOID, pgtype.VarcharArrayOID: pgtype.VarcharOID, pgtype.Int4ArrayOID: pgtype.Int4OID}

func postgresType(oid uint32, modifier int32) contract.Type {
	const header = 4
	switch {
	case oid == pgtype.NumericOID && modifier >= header:
		return contract.DecimalOf(int(modifier-header)>>16, int(modifier-header)&0xffff)
	case postgresElements[oid] != 0:
		return contract.ListOf(contract.Column{Type: postgresType(postgresElements[oid], modifier), Nullable: true})
	}
	return contract.Of(postgresKinds[oid])
}

// load leaves out the structs, which PostgreSQL lacks.
func (s postgresServer) load(t *testing.T, from *engine, name string) {
	table := from.tables[name]
	table.Columns = slices.DeleteFunc(slices.Clone(table.Columns), func(c facts.Column) bool { return c.Type.Kind == contract.Struct })
	from.tables[name] = table
	var columns, values []string
	for _, c := range table.Columns {
		typeName, _ := duck.TypeName(c.Type)
		value := duck.Quote(c.Name)
		if c.Type.Kind == contract.List {
			value = "translate(" + value + "::VARCHAR, '[]', '{}')"
		}
		columns, values = append(columns, duck.Quote(c.Name)+" "+strings.Replace(typeName, "DOUBLE", "FLOAT8", 1)), append(values, value)
		if c.Type.Kind == contract.Float32 {
			columns[len(columns)-1] = duck.Quote(c.Name) + " REAL"
		}
	}
	path := filepath.Join(t.TempDir(), name+".csv")
	must(t, from.Exec(fmt.Sprintf("COPY (SELECT %s FROM %s) TO %s (HEADER false)", strings.Join(values, ", "), name, duck.Literal(path))))
	file, err := os.Open(path)
	must(t, err)
	defer func() { _ = file.Close() }()
	must(t, s.Exec(t.Context(), fmt.Sprintf("SET statement_timeout = 0; CREATE TEMP TABLE %s (%s)", name, strings.Join(columns, ", "))).Close())
	_, err = s.CopyFrom(t.Context(), file, "COPY "+name+" FROM STDIN (FORMAT csv)")
	must(t, err)
	// Without indexes, a few of TPC-DS's queries take minutes.
	must(t, s.Exec(t.Context(), "ANALYZE "+name+"; SET statement_timeout = '1s'").Close())
}

func (s postgresServer) columns(sql string) (columns []contract.Column, err error) {
	statement, err := s.Prepare(context.Background(), "", sql, nil)
	if err != nil {
		return nil, err
	}
	for _, field := range statement.Fields {
		columns = append(columns, contract.Column{Name: field.Name, Type: postgresType(field.DataTypeOID, field.TypeModifier)})
	}
	return columns, nil
}

func (s postgresServer) rows(sql string) (rows [][]string, err error) {
	result := s.ExecParams(context.Background(), sql, nil, nil, nil, nil)
	for result.NextRow() {
		row := make([]string, len(result.Values()))
		for i, value := range result.Values() {
			switch {
			case value == nil:
			case result.FieldDescriptions()[i].DataTypeOID == pgtype.BoolOID:
				row[i] = fmt.Sprint("=", string(value) == "t")
			default:
				row[i] = "=" + string(value)
			}
		}
		rows = append(rows, row)
	}
	_, err = result.Close()
	return rows, err
}
