// Command catalog measures the catalog alone, with no table files.
//
//	go run ./bench/catalog scale [-size 100000] [-rounds 1000] [-dir FOLDER]
//	scripts/with-services go run ./bench/catalog clients [-clients 16] [-for 5s] [-postgres URL]
//
// scale times creating a branch, committing one table and merging it, in a small
// catalog and in ones with many tables, branches or commits. clients counts what
// concurrent clients get done on PostgreSQL. Each also times the bare database,
// and prints tab-separated values, with times in seconds.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
)

var ctx = context.Background()

func main() {
	log.SetFlags(0)
	size := flag.Int("size", 100_000, "scale: how many tables, branches or commits")
	rounds := flag.Int("rounds", 1000, "scale: how often to time each operation")
	dir := flag.String("dir", os.TempDir(), "scale: a folder on the disk to measure")
	clients := flag.Int("clients", 16, "clients: how many")
	period := flag.Duration("for", 5*time.Second, "clients: how long to count each operation")
	server := flag.String("postgres", "", "clients: the server's URL, if not LAKEPACT_TEST_POSTGRES")
	arguments := append(os.Args[1:], "")
	check(flag.CommandLine.Parse(arguments[1:]))
	switch arguments[0] {
	case "scale":
		scale(*dir, *size, *rounds)
	case "clients":
		throughput(*server, *clients, *period)
	default:
		log.Fatal("usage: catalog scale|clients [FLAG...]")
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

func tableName(i int) string { return fmt.Sprint("public.table_", i) }

var schema = contract.Contract{Columns: []contract.Column{
	{Name: "id", Type: contract.Of(contract.Int64)}, {Name: "name", Type: contract.Of(contract.String)}, {Name: "amount", Type: contract.DecimalOf(12, 2)},
}}

func newWrite(c *catalog.Catalog, name string, base *catalog.Table) catalog.Write {
	metadata := fmt.Sprintf("%s/%s/metadata/%d.metadata.json", c.Warehouse().Root, name, time.Now().UnixNano())
	state := catalog.State{Metadata: metadata, Contract: schema, Rows: 1000, Nulls: map[string]int64{"id": 0, "name": 0, "amount": 0}}
	return catalog.Write{Table: name, Kind: catalog.Replace, Base: base, State: state}
}

// commit does what a writer must: it looks the table up, and replaces it.
func commit(c *catalog.Catalog, branch, name string) {
	base := must(must(c.At(ctx, branch)).Table(ctx, name))
	must(c.Commit(ctx, catalog.Change{Branch: branch, Message: "Replace " + name, Writes: []catalog.Write{newWrite(c, name, base)}}))
}
