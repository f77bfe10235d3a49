// Command tpcds writes a project with the TPC-DS queries as models, over empty Parquet files.
package main

import (
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/lakepact/lakepact/internal/duck"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: tpcds FOLDER")
	}
	folder := os.Args[1]
	check(os.MkdirAll(folder, 0o700))
	conn := must(must(duck.Open(nil)).Connect())
	check(conn.Exec("CALL dsdgen(sf = 0)"))
	project := "files:\n"
	for _, row := range must(conn.Strings("SELECT table_name FROM duckdb_tables()")) {
		check(conn.Exec("COPY " + row[0] + " TO " + duck.Literal(filepath.Join(folder, row[0]+".parquet"))))
		project += "  " + row[0] + ": " + row[0] + ".parquet\n"
	}
	check(os.WriteFile(filepath.Join(folder, "lakepact.yml"), []byte(project), 0o600))
	for _, row := range must(conn.Strings("SELECT query_nr::VARCHAR, query FROM tpcds_queries()")) {
		// A subquery gives each output a name of its own, as a table needs.
		query := "FROM (" + strings.TrimRight(row[1], "; \n") + "\n)\n"
		check(os.WriteFile(filepath.Join(folder, "query"+row[0]+".sql"), []byte(query), 0o600))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
