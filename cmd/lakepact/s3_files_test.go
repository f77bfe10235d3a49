package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/lakepact/lakepact/internal/iceberg/storage"
)

// A landing is a folder in the tests' bucket, and a project that reaches it through a proxy that counts.
type landing struct {
	*books
	url                 string
	store               storage.Store
	requests, downloads atomic.Int64
}

func newLanding(t *testing.T, server string) *landing {
	t.Setenv("LAKEPACT_CACHE_DIR", t.TempDir())
	l := &landing{books: &books{t: t, dir: t.TempDir()}, url: os.Getenv("LAKEPACT_TEST_S3") + "/" + rand.Text()}
	target, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l.requests.Add(1)
		if r.Method == http.MethodGet && !r.URL.Query().Has("list-type") {
			l.downloads.Add(1)
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	l.env = append(os.Environ(), "LAKEPACT_REF=", "LAKEPACT_CATALOG=", "LAKEPACT_WAREHOUSE=", "AWS_ENDPOINT_URL="+proxy.URL, "AWS_EC2_METADATA_DISABLED=true")
	return l
}

func newRealLanding(t *testing.T) *landing {
	if os.Getenv("LAKEPACT_TEST_S3") == "" {
		t.Skip("run under scripts/with-services")
	}
	l := newLanding(t, os.Getenv("AWS_ENDPOINT_URL"))
	var err error
	if l.store, err = storage.Open(l.url); err != nil {
		t.Fatal(err)
	}
	return l
}

func (l *landing) put(key, text string) {
	if err := storage.Write(l.t.Context(), l.store, key, []byte(text)); err != nil {
		l.t.Error(err)
	}
}

// prints runs a command, which may fail, and looks for a text in its output.
func (l *landing) prints(want string, args ...string) string {
	l.t.Helper()
	output, _ := l.try("", args...)
	if !strings.Contains(output, want) {
		l.t.Errorf("lakepact %s prints\n%s\nand not %s", strings.Join(args, " "), output, want)
	}
	return output
}

func (l *landing) expectDownloads(want int64) {
	l.t.Helper()
	if got := l.downloads.Swap(0); got != want {
		l.t.Errorf("%d objects were downloaded, not %d", got, want)
	}
}

func TestImportFromS3(t *testing.T) {
	l := newRealLanding(t)
	l.put("day=1/a b+é.csv", "n\n1\n")
	l.put("day=2/b.csv", "n,note\n2,x\n")
	l.prints("Imported 1 row", "import", "one", l.url+"/day=1/a b+é.csv")
	l.prints("Imported 2 rows", "import", "t", l.url+"/*/*.csv", "--once")
	l.prints("n,note,day\n1,,1\n2,x,2\n", "query", "FROM t", "--format", "csv")
	l.expectDownloads(2)

	// What was loaded is known without a copy.
	l.env = append(l.env, "LAKEPACT_CACHE_DIR="+t.TempDir())
	l.put("day=3/c.csv", "n,note\n3,y\n")
	l.prints("Passed over 2 files", "import", "t", l.url+"/**/*.csv", "--once")
	l.expectDownloads(1)
	l.put("day=3/c.csv", "n,note\n4,y\n")
	l.prints("c.csv has changed", "import", "t", l.url+"/**/*.csv", "--once")

	l.prints("there is no such object", "import", "u", l.url+"/day=1")
	l.prints("no file matches", "import", "u", l.url+"/*.csv")
	l.env = append(l.env, "AWS_SECRET_ACCESS_KEY=wrong")
	l.prints("your AWS credentials", "import", "u", l.url+"/*/*.csv")
}

func TestAGlobReadsEveryPageOfAListing(t *testing.T) {
	l := newRealLanding(t)
	var uploads errgroup.Group
	uploads.SetLimit(16)
	for i := range 1001 {
		uploads.Go(func() error { l.put(fmt.Sprintf("%04d.csv", i), fmt.Sprintf("n\n%d\n", i)); return nil })
	}
	_ = uploads.Wait()
	l.must("import", "t", l.url+"/?000.csv")
	l.prints("n\n0\n1000\n", "query", "FROM t", "--format", "csv")
}

func TestFilesInS3AreLoadedWhenTheyChange(t *testing.T) {
	l := newRealLanding(t)
	l.file("lakepact.yml", "files:\n  events: "+l.url+"/*.csv\n")
	l.file("total.sql", "-- lakepact: materialization_strategy = REPLACE\nSELECT sum(n) AS n FROM events\n")
	l.put("a.csv", "n\n1\n")
	l.prints("published 2 tables", "run")
	l.prints("nothing new", "run")
	l.expectDownloads(1)
	l.put("a.csv", "n\n2\n")
	l.put("b.csv", "n\n3\n")
	l.must("run")
	l.prints("n\n5\n", "query", "FROM total", "--format", "csv")

	// The check knows the columns from the last load, and from the lock file where there is no catalog.
	l.requests.Store(0)
	l.must("lock")
	l.file("wrong.py", asText)
	l.prints("type-mismatch", "check")
	l.prints("type-mismatch", "check", "--offline")
	if n := l.requests.Load(); n > 0 {
		t.Errorf("the check sent %d requests", n)
	}
}

// asText takes the whole numbers of events for text.
const asText = `from typing import Annotated
import lakepact as lp
import pyarrow as pa
class Text(lp.TableSchema):
    n: lp.String
@lp.model()
def wrong(rows: Annotated[pa.Table, lp.Model("events", projection_schema=Text)]):
    return rows
`

func TestFilesInS3MayHaveColumnsThatTheirTableLacks(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	l := newLanding(t, server.URL)
	l.file("lakepact.yml", "files:\n  events: s3://landing/*.csv\n")
	l.must("import", "events", l.file("loaded.csv", "n\n1\n"))
	l.file("gained.sql", "SELECT n, note FROM events\n")
	l.must("lock")
	l.must("check")
	l.must("check", "--offline")
	l.file("wrong.py", asText)
	l.prints("type-mismatch", "check")
	l.prints("type-mismatch", "check", "--offline")
}

func TestOnlyARunSendsARequestForFilesInS3(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	l := newLanding(t, server.URL)
	l.env = append(l.env, "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_REGION=us-east-1")
	l.file("lakepact.yml", "files:\n  plain: s3://landing/*.csv\n  typed: {path: s3://landing/a.csv, schema: Row}\n")
	l.file("schemas.py", "import lakepact as lp\n\nclass Row(lp.TableSchema):\n    id: lp.Int64\n")
	l.file("a.sql", "SELECT anything FROM plain\n")
	l.file("b.sql", "SELECT id FROM typed\n")
	l.file("rows.csv", "id\n1\n")
	for _, command := range []string{"check", "lock", "lock --check", "lineage", "describe typed", "validate rows.csv --schema Row", "import t rows.csv --schema Row", "check"} {
		l.must(strings.Fields(command)...)
	}
	l.file("b.sql", "SELECT di FROM typed\n")
	l.prints("unknown-column", "check")
	if n := l.requests.Load(); n > 0 {
		t.Errorf("%d requests were sent", n)
	}
	l.prints("cannot list s3://landing/", "run")
	if l.requests.Load() == 0 {
		t.Error("the run sent no request")
	}

	l.file("lakepact.yml", "files:\n  plain: s3://key:hunter2@landing/a.csv\n  typed: https://localhost/a.csv?signature=hunter2\n")
	for _, command := range []string{"check", "check --format json", "lock", "run"} {
		if output := l.prints("with no user, port or query", strings.Fields(command)...); strings.Contains(output, "hunter2") {
			t.Errorf("%s prints the secret:\n%s", command, output)
		}
	}
}

func TestAComparisonWithGitSendsNoRequestForFilesInS3(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	l := newLanding(t, server.URL)
	l.env = append(l.env, "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_REGION=us-east-1")
	const project = "files:\n  plain: s3://landing/%s/*.csv\n  typed: {path: s3://landing/%[1]s.csv, schema: Row}\n"
	const schema = "import lakepact as lp\n\nclass Row(lp.TableSchema):\n    id: lp.Int64\n"
	l.file("lakepact.yml", fmt.Sprintf(project, "a"))
	l.file("schemas.py", schema)
	l.file("rows.csv", "id\n1\n")
	l.must("import", "plain", "rows.csv") // It stands for the last load.
	l.file("a.sql", "SELECT id FROM plain JOIN typed USING (id)\n")
	l.file("a.test.yml", "tests:\n  - model: a\n    given: {plain: [{id: 1}], typed: [{id: 1}]}\n    expect: [{id: 1}]\n")
	for _, words := range []string{"init -q -b main", "add lakepact.yml schemas.py a.sql", "commit -qm first"} {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(words)...)
		git.Dir, git.Env = l.dir, slices.Concat(l.env, gitIdentity)
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", words, err, output)
		}
	}
	l.prints("no contract changed", "check", "--base", "main")
	l.prints("1 passed", "test")
	l.file("lakepact.yml", fmt.Sprintf(project, "b"))
	if output := l.prints(`"plain" is not compared in full`, "check", "--base", "main"); strings.Contains(output, `"typed"`) {
		t.Errorf("an entry with a schema is in doubt:\n%s", output)
	}
	l.file("schemas.py", strings.Replace(schema, "Int64", "Int64 | None", 1))
	l.prints(`column "id" of "typed" is never null at main`, "check", "--base", "main")
	if n := l.requests.Load(); n > 0 {
		t.Errorf("%d requests were sent", n)
	}
}
