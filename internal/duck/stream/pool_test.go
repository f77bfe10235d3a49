package stream

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/duck"
)

func newPool(t *testing.T) *Pool {
	// Quotes and the characters of globs must not break the path of a copy.
	pool := &Pool{Dir: filepath.Join(t.TempDir(), "it's [here]")}
	t.Cleanup(pool.Close)
	return pool
}

// parquetViews gives a view of one row for each name, which is also that row's value.
func parquetViews(t *testing.T, namespace string, names ...string) (views []View) {
	db, err := duck.Open(nil)
	check(t, err)
	defer db.Close()
	conn, err := db.Connect()
	check(t, err)
	defer conn.Close()
	for _, name := range names {
		files := []string{filepath.Join(t.TempDir(), name+"'s [1].parquet")}
		check(t, conn.Exec(fmt.Sprintf("COPY (SELECT '%s' AS v) TO %s", name, duck.Literal(files[0]))))
		views = append(views, View{namespace, name, Source{SQL: "FROM " + ReadParquet(files), Files: files}})
	}
	return views
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lastValue runs a query to its end, calling during while it holds its database.
func lastValue(q Query, during func(*Rows)) (value string, err error) {
	rows, err := Run(context.Background(), q)
	if err != nil {
		return "", err
	}
	defer rows.Release()
	for rows.Next() {
		value = strings.Clone(rows.RecordBatch().Column(0).ValueStr(0))
	}
	if during != nil {
		during(rows)
	}
	return value, rows.Err()
}

func TestAPooledDatabaseKeepsNothingOfAQuery(t *testing.T) {
	pool, views := newPool(t), parquetViews(t, "", "first", "second")
	for _, namespace := range []string{"main", "shop"} {
		views[0].Namespace, views[1].Namespace = namespace, namespace
		var used *pooled
		var seeded [][]string
		var copied string
		got, err := lastValue(Query{SQL: "FROM first", Namespace: namespace, Views: views[:1], Pool: pool}, func(r *Rows) {
			used, copied = r.lent, r.lent.copies[views[0].Files[0]]
			check(t, r.conn.Exec("SET VARIABLE x = 1; CREATE TEMP TABLE kept AS SELECT 1; CREATE TEMP MACRO kept() AS 1; SELECT setseed(0.5)"))
			seeded, _ = r.conn.Strings("SELECT random()::VARCHAR")
			check(t, r.conn.Exec("SELECT setseed(0.5)"))
			for _, setting := range []string{"TimeZone = 'Asia/Tokyo'", "enable_external_access = true", "default_order = 'DESC'"} {
				if r.conn.Exec("SET "+setting) == nil {
					t.Errorf("a query could set %s", setting)
				}
			}
		})
		if got != "first" || err != nil {
			t.Fatalf("got %q, %v", got, err)
		}
		got, err = lastValue(Query{SQL: "FROM second", Namespace: "other", Views: []View{{"other", "second", views[1].Source}}, Pool: pool}, func(r *Rows) {
			if r.lent != used {
				t.Error("the database was not used again")
			}
			for _, sql := range []string{
				"FROM " + namespace + ".first", "FROM kept", "SELECT kept()", "USE memory.shop",
				"FROM " + ReadParquet(views[0].Files), "FROM " + ReadParquet([]string{copied}),
			} {
				if r.conn.Exec(sql) == nil {
					t.Errorf("the next query could run %s", sql)
				}
			}
			state, err := r.conn.Strings("SELECT getvariable('x')::VARCHAR, random()::VARCHAR, current_setting('TimeZone'), current_setting('Calendar')")
			check(t, err)
			if got := state[0]; got[0] != "" || got[1] == seeded[0][0] || got[2] != "UTC" || got[3] != "gregorian" {
				t.Errorf("the variable, the random number, the zone and the calendar are %q", got)
			}
		})
		if got != "second" || err != nil {
			t.Fatalf("got %q, %v", got, err)
		}
	}
}

func TestQueriesAtOneTimeCannotReadEachOthersFiles(t *testing.T) {
	pool, views := newPool(t), parquetViews(t, "", "first", "second")
	_, err := lastValue(Query{SQL: "FROM first", Views: views[:1], Pool: pool}, func(first *Rows) {
		_, err := lastValue(Query{SQL: "FROM second", Views: views[1:], Pool: pool}, func(second *Rows) {
			read := "FROM " + ReadParquet([]string{first.lent.copies[views[0].Files[0]]})
			check(t, first.conn.Exec(read))
			if second.conn.Exec(read) == nil || second.conn.Exec("FROM first") == nil {
				t.Error("one query read another's input")
			}
		})
		check(t, err)
	})
	check(t, err)
	pool.Close()
	if left, _ := os.ReadDir(pool.Dir); len(left) > 0 {
		t.Errorf("the pool left %v", left)
	}
}

func TestAFailedQueryNamesItsFileAndEndsItsDatabase(t *testing.T) {
	pool, views := newPool(t), parquetViews(t, "", "first")
	check(t, os.WriteFile(views[0].Files[0], []byte("these bytes are not Parquet"), 0o600))
	_, err := lastValue(Query{SQL: "FROM first", Views: views, Pool: pool}, nil)
	if err == nil || !strings.Contains(err.Error(), views[0].Files[0]) {
		t.Errorf("got %v", err)
	}
	_, err = lastValue(Query{SQL: "SELECT nothing", Pool: pool}, nil)
	if failure, ok := errors.AsType[*duck.Error](err); !ok || failure.Kind != "Binder" {
		t.Errorf("got %#v", err)
	}
	if len(pool.idle) > 0 {
		t.Error("the database was kept")
	}
}

func TestOnlyAPlainQueryOnSmallFilesIsPooled(t *testing.T) {
	pool, large := newPool(t), filepath.Join(t.TempDir(), "large")
	check(t, os.WriteFile(large, nil, 0o600))
	check(t, os.Truncate(large, pooledBytes+1))
	for _, q := range []Query{
		{SQL: "FROM dbgen(sf = 0)"}, {SQL: "CREATE MACRO m() AS 1"}, {SQL: "SELECT 1; CREATE MACRO m() AS 1"}, {SQL: "FROM 'file.parquet'"},
		{SQL: "SELECT 1", Settings: map[string]string{"threads": "1"}},
		{SQL: "FROM t", Views: []View{{Name: "t", Source: Source{Files: []string{large}}}}},
	} {
		q.Pool = pool
		if q.suitsPool() {
			t.Errorf("%s would be pooled", q.SQL)
		}
	}
}

func TestOnlyAWideViewTurnsOffTheQuadraticOptimizer(t *testing.T) {
	for width, want := range map[int]string{10: "", 5000: "projection_placement"} {
		views := []View{{Name: "t", Source: Source{SQL: "SELECT 1", Width: width}}}
		_, err := lastValue(Query{SQL: "FROM t", Views: views, Pool: newPool(t)}, func(r *Rows) {
			got, err := r.conn.Strings("SELECT current_setting('disabled_optimizers')")
			if err != nil || got[0][0] != want {
				t.Errorf("at %d columns: got %q, %v", width, got, err)
			}
		})
		check(t, err)
	}
}
