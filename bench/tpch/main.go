// Command tpch writes the TPC-H tables at scale 1 as Parquet into a folder, and
// queries.json with each query's text, its columns and its published answer.
package main

import (
	"encoding/json"
	"log"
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

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: tpch FOLDER")
	}
	folder := os.Args[1]
	conn := must(must(duck.Open(nil)).Connect())
	check(conn.Exec("CALL dbgen(sf = 1)"))
	for _, table := range strings.Fields("customer lineitem nation orders part partsupp region supplier") {
		check(conn.Exec("COPY " + table + " TO " + duck.Literal(filepath.Join(folder, table+".parquet")) + " (COMPRESSION zstd)"))
	}
	var queries []query
	for _, row := range must(conn.Strings("SELECT query, answer FROM tpch_queries() JOIN tpch_answers() USING (query_nr) WHERE scale_factor = 1 ORDER BY query_nr")) {
		// Query 18 leaves a column unnamed.
		sql := strings.Replace(strings.TrimRight(row[0], "; \n"), "sum(l_quantity)\nFROM", "sum(l_quantity) AS quantity\nFROM", 1)
		queries = append(queries, query{sql, must(conn.Strings("SELECT column_name, column_type FROM (DESCRIBE " + sql + ")")), row[1]})
	}
	check(os.WriteFile(filepath.Join(folder, "queries.json"), must(json.Marshal(queries)), 0o600))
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
