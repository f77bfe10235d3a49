package main

import (
	"cmp"
	"database/sql"
	"fmt"
	"log"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lakepact/lakepact/internal/catalog"
)

// throughput works in a schema of its own, and drops it afterwards.
func throughput(server string, clients int, period time.Duration) {
	location, err := url.Parse(cmp.Or(server, os.Getenv("LAKEPACT_TEST_POSTGRES")))
	if err != nil || !catalog.IsPostgres(location.String()) {
		log.Fatal("give a postgres:// URL with -postgres, or run under scripts/with-services")
	}
	home, query := fmt.Sprint("lakepact_bench_", os.Getpid()), location.Query()
	query.Set("search_path", home)
	location.RawQuery = query.Encode()

	catalogs := make([]*catalog.Catalog, clients)
	own := func(client int) string { return fmt.Sprint("client/", client) }
	for i := range catalogs {
		catalogs[i] = must(catalog.Open(ctx, catalog.Options{Location: location.String(), Warehouse: "s3://unused", Create: true}))
		must(catalogs[i].CreateRef(ctx, catalog.Branch, own(i), catalog.Main))
	}
	db := must(sql.Open("pgx", location.String()))
	db.SetMaxIdleConns(clients)
	must(db.ExecContext(ctx, "CREATE TABLE bare (client int, n int, PRIMARY KEY (client, n))"))
	defer func() { must(db.ExecContext(ctx, "DROP SCHEMA "+home+" CASCADE")) }()

	fmt.Println("operation\tper_second")
	for _, operation := range []struct {
		name string
		do   func(client, n int)
	}{
		{"bare", func(client, n int) {
			tx := must(db.BeginTx(ctx, nil))
			must(tx.ExecContext(ctx, "INSERT INTO bare VALUES ($1, $2)", client, n))
			check(tx.Commit())
		}},
		{"Creating branches", func(client, n int) {
			must(catalogs[client].CreateRef(ctx, catalog.Branch, fmt.Sprint(own(client), "/", n), catalog.Main))
		}},
		{"Committing, each to its own branch", func(client, _ int) { commit(catalogs[client], own(client), tableName(client)) }},
		{"Committing, all to main", func(client, _ int) { commit(catalogs[client], catalog.Main, tableName(client)) }},
	} {
		fmt.Printf("%s\t%g\n", operation.name, perSecond(clients, period, operation.do))
	}
}

func perSecond(clients int, period time.Duration, do func(client, n int)) float64 {
	var done atomic.Int64
	var all sync.WaitGroup
	start := time.Now()
	for client := range clients {
		all.Go(func() {
			for n := 0; time.Since(start) < period; n++ {
				do(client, n)
				done.Add(1)
			}
		})
	}
	all.Wait()
	return float64(done.Load()) / time.Since(start).Seconds()
}
