package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/lakepact/lakepact/internal/duck"
)

// tpcds writes a project with the queries as models, over empty Parquet files.
func tpcds(conn *duck.Conn, folder string) {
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
