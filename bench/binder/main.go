// Command binder is the floor for a cold check: DuckDB creates the tables of a
// work.json, serializes each query's tree and binds it, on every core, and nothing else.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/duckdb/duckdb-go/v2/mapping"
	"golang.org/x/sync/errgroup"

	"github.com/lakepact/lakepact/internal/duck"
)

type work struct {
	Tables  map[string]map[string]string
	Queries []string
}

func main() {
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(path string) error {
	var w work
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &w)
	}
	if err != nil {
		return err
	}
	db, err := duck.Open(map[string]string{"threads": "1"})
	if err != nil {
		return err
	}
	if err := share(db, slices.Collect(maps.Keys(w.Tables)), w.create); err != nil {
		return err
	}
	return share(db, w.Queries, bind)
}

// share gives each core a connection and its part of the items.
func share(db *duck.DB, items []string, job func(*duck.Conn, []string) error) error {
	group, _ := errgroup.WithContext(context.Background())
	for part := range slices.Chunk(items, len(items)/runtime.NumCPU()+1) {
		group.Go(func() error {
			conn, err := db.Connect()
			if err != nil {
				return err
			}
			return job(conn, part)
		})
	}
	return group.Wait()
}

func (w work) create(conn *duck.Conn, tables []string) error {
	var sql strings.Builder
	for _, table := range tables {
		var columns []string
		for name, kind := range w.Tables[table] {
			columns = append(columns, name+" "+kind)
		}
		fmt.Fprintf(&sql, "CREATE TABLE %s (%s);", table, strings.Join(columns, ","))
	}
	return conn.Exec("BEGIN;" + sql.String() + "COMMIT")
}

func bind(conn *duck.Conn, queries []string) error {
	_, err := conn.Strings("SELECT json_serialize_sql(unnest(string_split($all, ';')), skip_null := true, skip_empty := true, skip_default := true)",
		duck.ParameterOf("all", "str", strings.Join(queries, ";")))
	if err == nil {
		err = conn.Exec("PRAGMA disable_optimizer")
	}
	for _, query := range queries {
		statement, failure := conn.Prepare(query)
		if failure != nil {
			fmt.Println(failure)
			continue
		}
		mapping.DestroyPrepare(&statement)
	}
	return err
}
