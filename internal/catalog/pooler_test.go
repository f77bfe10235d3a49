package catalog

import (
	"context"
	"errors"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lakepact/lakepact/internal/catalog/store"
)

// The variables that name each way to the test's PostgreSQL server.
const (
	directly      = "LAKEPACT_TEST_POSTGRES"
	pooler        = "LAKEPACT_TEST_POOLER"
	lenientPooler = "LAKEPACT_TEST_LENIENT_POOLER"
)

// database is an empty one, whose default schema is public.
type database struct {
	t    *testing.T
	name string
}

func newDatabase(t *testing.T) database {
	if os.Getenv(pooler) == "" {
		t.Skip("needs scripts/with-services")
	}
	t.Parallel()
	d := database{t, "test_" + store.NewID(6)}
	database{t, "postgres"}.exec("CREATE DATABASE " + d.name)
	// Otherwise the schema lakepact, once made, would be the default of the role of that name.
	d.exec("ALTER DATABASE " + d.name + " SET search_path = public")
	return d
}

func (d database) options(way, schema string) Options {
	location := must(url.Parse(os.Getenv(way)))
	location.Path = d.name
	if schema != "" {
		location.RawQuery += "&search_path=" + url.PathEscape(schema)
	}
	return Options{Location: location.String(), Warehouse: "s3://unused", Create: true}
}

func (d database) open(way, schema string) *lake { return openLake(d.t, d.options(way, schema)) }

// exec returns the first column of a statement's rows.
func (d database) exec(statement string) string {
	conn := must(pgx.Connect(ctx, d.options(directly, "").Location))
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, statement)
	return strings.Join(must(pgx.CollectRows(rows, pgx.RowTo[string])), " ")
}

func (d database) hasCatalogsIn(want string) {
	d.t.Helper()
	if got := d.exec("SELECT schemaname::text FROM pg_tables WHERE tablename = 'commits' ORDER BY 1"); got != want {
		d.t.Errorf("there are catalogs in %q, not in %q", got, want)
	}
}

func (d database) leadsTo(way, schema string, want *lake, note string) {
	d.t.Helper()
	got := d.open(way, schema)
	if must(got.Resolve(ctx, Main)) != must(want.Resolve(ctx, Main)) {
		d.t.Errorf("%s with the schema %q leads to another catalog", way, schema)
	}
	if !strings.Contains(got.Note(), note) || note == "" && got.Note() != "" {
		d.t.Errorf("%s with the schema %q has the note %q", way, schema, got.Note())
	}
}

func TestAPoolerLeadsToTheSameCatalog(t *testing.T) {
	d := newDatabase(t)
	d.exec("CREATE TABLE settings (of_another_program text)")
	for _, schema := range []string{"", "Team's lake"} {
		first := d.open(lenientPooler, schema)
		first.load(Main, "a", Replace, "1")
		d.leadsTo(directly, schema, first, "")
		d.leadsTo(pooler, schema, first, "")
	}
	d.hasCatalogsIn("Team's lake lakepact")
}

func TestARunIsSeenToLiveThroughAPooler(t *testing.T) {
	d := newDatabase(t)
	pooled, watcher := d.open(pooler, ""), d.open(directly, "")
	r := pooled.begin(Main, "")
	pooled.step(r, "a", Replace, "1")
	if status := must(watcher.Run(ctx, r.ID)).Status; status != Running {
		t.Errorf("the run is %s", status)
	}
	must(r.Publish(ctx, false))
	pooled.holds(Main, "a", "1")
}

// The first release makes such a catalog behind a lenient pooler.
func TestACatalogInPublicStaysInUse(t *testing.T) {
	d := newDatabase(t)
	public := d.open(directly, "public")
	public.load(Main, "a", Replace, "1")
	for _, way := range []string{directly, pooler, lenientPooler} {
		d.leadsTo(way, "", public, "")
	}
	d.leadsTo(lenientPooler, "team", public, "search_path=public")
	d.hasCatalogsIn("public")

	second := d.open(pooler, "lakepact")
	d.hasCatalogsIn("lakepact public")
	d.leadsTo(directly, "", second, "")
	d.leadsTo(pooler, "", second, "")
	d.leadsTo(lenientPooler, "", public, "search_path=public")
	d.leadsTo(lenientPooler, "public", public, "")
	d.leadsTo(lenientPooler, "lakepact", second, "")
}

func TestAnInterruptSendsAPoolerNoCancelRequest(t *testing.T) {
	d := newDatabase(t)
	for way, want := range map[string]int32{directly: 1, pooler: 0} {
		l, link := d.open(way, "").behindLink()
		brief, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
		err := l.db.Read(brief, func(c *store.Conn) error { c.Exec("SELECT pg_sleep(5)"); return nil })
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
		// The driver sends it in the background.
		for range 40 {
			if link.cancels.Load() == 0 {
				time.Sleep(50 * time.Millisecond)
			}
		}
		if got := link.cancels.Load(); got != want {
			t.Errorf("%s got %d cancel requests", way, got)
		}
	}
}

func TestAPoolerInTransactionModeIsRefused(t *testing.T) {
	if os.Getenv(pooler) == "" {
		t.Skip("needs scripts/with-services")
	}
	_, err := Open(ctx, database{t, "by_transaction"}.options(pooler, "unmade"))
	if err == nil || !strings.Contains(err.Error(), "use session mode") {
		t.Errorf("got %v", err)
	}
}
