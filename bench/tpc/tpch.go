package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/lakepact/lakepact/internal/duck"
)

type query struct {
	SQL     string     `json:"sql"`
	Columns [][]string `json:"columns"`
	Answer  string     `json:"answer"`
}

// tpch writes the tables as Parquet, and queries.json with each query's text, its columns and its published answer.
func tpch(conn *duck.Conn, folder, scale string) {
	check(conn.Exec("CALL dbgen(sf = " + scale + ")"))
	for _, table := range strings.Fields("customer lineitem nation orders part partsupp region supplier") {
		check(conn.Exec("COPY " + table + " TO " + duck.Literal(filepath.Join(folder, table+".parquet")) + " (COMPRESSION zstd)"))
	}
	var queries []query
	for _, row := range must(conn.Strings("SELECT query, answer FROM tpch_queries() JOIN tpch_answers() USING (query_nr) WHERE scale_factor = " + scale + " ORDER BY query_nr")) {
		// Query 18 leaves a column unnamed.
		sql := strings.Replace(strings.TrimRight(row[0], "; \n"), "sum(l_quantity)\nFROM", "sum(l_quantity) AS quantity\nFROM", 1)
		queries = append(queries, query{sql, must(conn.Strings("SELECT column_name, column_type FROM (DESCRIBE " + sql + ")")), row[1]})
	}
	check(os.WriteFile(filepath.Join(folder, "queries.json"), must(json.Marshal(queries)), 0o600))
}
