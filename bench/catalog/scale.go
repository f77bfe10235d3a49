package main

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"

	"github.com/lakepact/lakepact/bench/internal/clock"
	"github.com/lakepact/lakepact/internal/catalog"
)

const small = 10

type shape struct {
	name                      string
	tables, branches, commits int
}

type samples []clock.Took

func (s *samples) time(work func()) { *s = append(*s, clock.Time(work)) }

func (s *samples) print(operation, catalog string) {
	median, p95 := clock.Percentile(*s, 50), clock.Percentile(*s, 95)
	fmt.Printf("%s\t%s\t%g\t%g\t%g\t%g\n", operation, catalog,
		median.Wall.Seconds(), median.Processor.Seconds(), p95.Wall.Seconds(), p95.Processor.Seconds())
}

var operations = []string{"Creating a branch", "Committing one table", "Merging one table"}

func scale(dir string, size, rounds int) {
	dir = must(os.MkdirTemp(dir, "lakepact-bench"))
	defer func() { check(os.RemoveAll(dir)) }()
	shapes := []shape{
		{"small", small, small, small}, {"tables", size, small, small}, {"branches", small, size, small}, {"commits", small, small, size},
	}
	catalogs := make([]*catalog.Catalog, len(shapes))
	var builders sync.WaitGroup
	for i, s := range shapes {
		builders.Go(func() { catalogs[i] = s.build(filepath.Join(dir, fmt.Sprint(i))) })
	}
	builders.Wait()
	db := must(sql.Open("sqlite3", filepath.Join(dir, "bare.db")+"?_journal=WAL&_sync=FULL&_txlock=immediate"))
	must(db.ExecContext(ctx, "CREATE TABLE counter (n); INSERT INTO counter VALUES (0)"))

	// The catalogs take turns, so that a slow spell of the disk hits all alike.
	times, bare := make([][3]samples, len(shapes)), samples{}
	for round := range rounds {
		bare.time(func() { must(db.ExecContext(ctx, "UPDATE counter SET n = n + 1")) })
		for i, c := range catalogs {
			branch, table := fmt.Sprint("timed/", round), rand.N(shapes[i].tables)
			times[i][0].time(func() { must(c.CreateRef(ctx, catalog.Branch, branch, catalog.Main)) })
			times[i][1].time(func() { commit(c, branch, tableName(table)) })
			commit(c, catalog.Main, tableName((table+1)%shapes[i].tables)) // so that the merge is no fast-forward
			times[i][2].time(func() { must(c.Merge(ctx, catalog.Merge{Source: branch, Into: catalog.Main})) })
			must(c.DeleteRef(ctx, catalog.Branch, branch))
		}
	}
	for _, c := range catalogs {
		if head := must(c.At(ctx, catalog.Main)).Commit; len(head.Parents) != 2 {
			check(fmt.Errorf("the last commit is no merge: %s", head.Message))
		}
	}
	fmt.Println("operation\tcatalog\tmedian\tmedian_processor\tp95\tp95_processor")
	bare.print("bare", "")
	for op, name := range operations {
		for i, s := range shapes {
			times[i][op].print(name, s.name)
		}
	}
}

// build fills a catalog through its ordinary operations, in memory if it can, and opens a copy in folder.
func (s shape) build(folder string) *catalog.Catalog {
	quick, err := os.MkdirTemp("/dev/shm", "lakepact-bench")
	if err != nil {
		quick = must(os.MkdirTemp("", "lakepact-bench"))
	}
	defer func() { check(os.RemoveAll(quick)) }()
	c := must(catalog.Open(ctx, catalog.Options{Location: quick, Create: true}))
	all := catalog.Change{Message: "Create the tables"}
	for i := range s.tables {
		all.Writes = append(all.Writes, newWrite(c, tableName(i), nil))
		// Tables come in groups, as from a run.
		if len(all.Writes) == small || i == s.tables-1 {
			must(c.Commit(ctx, all))
			all.Writes = nil
		}
	}
	for i := range s.commits {
		commit(c, catalog.Main, tableName(i%s.tables))
	}
	for i := range s.branches {
		must(c.CreateRef(ctx, catalog.Branch, fmt.Sprint("branch/", i), catalog.Main))
	}
	check(c.Close())
	check(os.CopyFS(folder, os.DirFS(quick)))
	return must(catalog.Open(ctx, catalog.Options{Location: folder}))
}
