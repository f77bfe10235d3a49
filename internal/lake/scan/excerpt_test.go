package scan

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/iceberg/parquetfile"
)

// bucket is an S3 on loopback that counts what is fetched of data files.
type bucket struct {
	warehouse
	t               *testing.T
	objects         sync.Map
	requests, bytes atomic.Int64
	ignoresRanges   atomic.Bool
}

func newBucket(t *testing.T) *bucket {
	b := &bucket{t: t}
	server := httptest.NewServer(b)
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_ENDPOINT_URL_S3": server.URL, "AWS_EC2_METADATA_DISABLED": "true", "LAKEPACT_CACHE_DIR": t.TempDir(),
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test-secret", "AWS_PROFILE": "", "AWS_CONFIG_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	b.warehouse = warehouse{must(icetable.Open("s3://bucket/lake")), t.Context()}
	return b
}

func (b *bucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPut {
		b.objects.Store(r.URL.Path, must(io.ReadAll(r.Body)))
		return
	}
	if b.ignoresRanges.Load() {
		r.Header.Del("Range")
	}
	object, _ := b.objects.Load(r.URL.Path)
	reply := httptest.NewRecorder()
	http.ServeContent(reply, r, "", time.Time{}, bytes.NewReader(object.([]byte)))
	if strings.Contains(r.URL.Path, "/data/") {
		b.requests.Add(1)
		b.bytes.Add(int64(reply.Body.Len()))
	}
	for name, values := range reply.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

// uncached returns the table as another machine sees it, and starts counting anew.
func (b *bucket) uncached(table *icetable.Table) *icetable.Table {
	b.t.Setenv("LAKEPACT_CACHE_DIR", b.t.TempDir())
	b.requests.Store(0)
	b.bytes.Store(0)
	return must(must(icetable.Open("s3://bucket/lake")).Load(b.ctx, table.Location()))
}

func TestQueriesOnS3GiveTheSameRowsWithoutPruning(t *testing.T) {
	b, usual := newBucket(t), excerptFrom
	excerptFrom = 0
	defer func() { excerptFrom = usual }()
	comparePruned(t, b.warehouse, b.uncached, 2)
}

// threeGroups has three row groups, in which noise is most of the bytes.
const threeGroups = `SELECT i AS id, (i / 100)::DECIMAL(9, 2) AS m, (hash(i) % 100)::INT AS n, md5(i::VARCHAR) AS noise FROM range(300000) r(i)`

func TestOnlyTheNeededPartsOfFilesAreFetched(t *testing.T) {
	b := newBucket(t)
	table := b.addQuery(b.addQuery(nil, threeGroups), "SELECT -1::BIGINT AS id, -1::DECIMAL(9, 2) AS m, 0 AS n, 'x' AS noise")
	whole := must(Whole(b.ctx, table))
	oracle, size := unpruned(t, whole, ""), whole.Files()[0].FileSizeBytes()
	for _, c := range []struct {
		query             string
		requests, percent int64
	}{
		{"FROM t WHERE id < 0", 1, 1},
		{"SELECT count(*) FROM t", 2, 1},
		{"SELECT sum(n) FROM t", 5, 10},
		{"SELECT max(noise) FROM t WHERE id >= 250000", 3, 20},
		{"SELECT max(id) FROM t WHERE m BETWEEN 1300 AND 1400", 2, 10},
		{"SELECT id, noise FROM t WHERE id IN (5, 299999)", 5, 62},
		{"SELECT max(t) FROM t", 2, 101},
	} {
		remote := b.uncached(table)
		got, _, err := pruned(b.ctx, remote, c.query)
		if want := must(sortedTexts(oracle, c.query)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %q, %v; want %q", c.query, got, err, want)
		}
		requests, fetched := b.requests.Load(), b.bytes.Load()
		if requests > c.requests || fetched > size*c.percent/100 {
			t.Errorf("%s fetches %d of %d bytes in %d requests", c.query, fetched, size, requests)
		}
		if _, _, err := pruned(b.ctx, remote, c.query); err != nil || b.requests.Load() > requests {
			t.Errorf("%s fetches again: %v", c.query, err)
		}
	}

	b.ignoresRanges.Store(true)
	if got := b.ids(must(Whole(b.ctx, b.uncached(table))), Filter{SQL: "id = 200000"}); !slices.Equal(got, []int64{200000}) {
		t.Errorf("a server without ranges gives %v", got)
	}
}

func TestDeletesApplyToAFileThatIsFetchedInPart(t *testing.T) {
	b := newBucket(t)
	table := b.addQuery(nil, threeGroups)
	data := must(Whole(b.ctx, table)).Files()[0]
	byPosition := b.deleteFile(iceberg.EntryContentPosDeletes, []contract.Column{column("path", contract.String), column("pos", contract.Int64)},
		[]row{{"path": data.FilePath(), "pos": 0}, {"path": data.FilePath(), "pos": 245761}})
	byValue := b.deleteFile(iceberg.EntryContentEqDeletes, []contract.Column{column("id", contract.Int64), column("m", contract.Int32), column("n", contract.Int32), column("noise", contract.String)},
		[]row{{"noise": fmt.Sprintf("%x", md5.Sum([]byte("245761")))}}).EqualityFieldIDs([]int{4})
	for _, deletes := range []*iceberg.DataFileBuilder{byPosition, byValue} {
		p := must(Whole(b.ctx, b.uncached(table)))
		p.deletes = []iceberg.ManifestEntry{iceberg.NewManifestEntry(iceberg.EntryStatusADDED, nil, new(int64(9)), nil, deletes.Build())}
		if got := b.ids(p, Filter{SQL: "id BETWEEN 245760 AND 245762"}); !slices.Equal(got, []int64{245760, 245762}) || b.bytes.Load() > data.FileSizeBytes()/2 {
			t.Errorf("got %v from %d of %d bytes", got, b.bytes.Load(), data.FileSizeBytes())
		}
	}
}

func TestRowsKeepTheirPositionsInAFileThatIsFetchedInPart(t *testing.T) {
	b := newBucket(t)
	table, late := b.addQuery(nil, threeGroups), Filter{SQL: "id BETWEEN 245761 AND 245762"}
	whole := must(Whole(b.ctx, b.uncached(table)))
	found := must(whole.Find(b.ctx, Filter{SQL: "id = 245761"}))
	if got := found[whole.Files()[0].FilePath()].String(); got != "{245761}" {
		t.Errorf("the row is found at %s", got)
	}
	if got := b.ids(must(Whole(b.ctx, b.uncached(table))).Without(found), late); !slices.Equal(got, []int64{245762}) {
		t.Errorf("without that row, got %v", got)
	}
}

func TestFindingKeysFetchesOnlyTheirColumns(t *testing.T) {
	b := newBucket(t)
	table := b.addQuery(b.addQuery(nil, threeGroups), "SELECT 245761::BIGINT AS id, 0::DECIMAL(9, 2) AS m, 0 AS n, 'x' AS noise")
	whole := must(Whole(b.ctx, b.uncached(table)))
	files := slices.SortedFunc(slices.Values(whole.Files()), func(a, b iceberg.DataFile) int { return int(b.Count() - a.Count()) })
	rivals := must(whole.Of(files[:1]).Rivals(b.ctx, []string{"id"}, files[1:]))
	if got := rivals.only[files[0].FilePath()].String(); got != "{245761}" || b.bytes.Load() > files[0].FileSizeBytes()/5 {
		t.Errorf("got %s from %d of %d bytes", got, b.bytes.Load(), files[0].FileSizeBytes())
	}
}

// This file has Bloom filters, nested columns, and a footer that is longer than the first fetch.
func TestAnotherWritersFileIsFetchedInPart(t *testing.T) {
	const query = `SELECT i AS id, 'w' || i // 1000 * 2 AS word, {'a': [i, NULL], 'b': md5(i::VARCHAR)} AS nested, md5(word || i) AS noise FROM range(200000) r(i)`
	b, path := newBucket(t), filepath.Join(t.TempDir(), "other.parquet")
	table := b.addQuery(nil, query+" LIMIT 1")
	conn, ids := unpruned(t, must(Whole(b.ctx, table)), ""), must(iceberg.IndexByName(table.Metadata().Schema()))
	check(conn.Exec(fmt.Sprintf(`COPY (%s) TO %s (ROW_GROUP_SIZE 2048, FIELD_IDS {id: %d, word: %d, noise: %d,
		nested: {__duckdb_field_id: %d, a: {__duckdb_field_id: %d, element: %d}, b: %d}})`, query, duck.Literal(path),
		ids["id"], ids["word"], ids["noise"], ids["nested"], ids["nested.a"], ids["nested.a.element"], ids["nested.b"])))
	content, location := must(os.ReadFile(path)), table.Metadata().Location+"/data/other.parquet"
	if size := must(parquetfile.TailSize(path)); size <= usualTail {
		t.Fatalf("the footer has only %d bytes", size)
	}
	b.objects.Store(strings.TrimPrefix(location, "s3:/"), content)
	file := must(iceberg.NewDataFileBuilder(*iceberg.UnpartitionedSpec, iceberg.EntryContentData, location, iceberg.ParquetFile, nil, nil, nil, 200000, int64(len(content)))).Build()
	rows := must(Loose(b.uncached(table), []iceberg.DataFile{file}).Read(b.ctx, []string{"nested"}, Filter{SQL: "word = 'w300' AND id % 1000 = 7"}))
	want := fmt.Sprintf(`{"nested":{"a":[150007,null],"b":"%x"}}`, md5.Sum([]byte("150007")))
	if got := asJSON(rows); got != want || b.bytes.Load() > int64(len(content))/10 {
		t.Errorf("got %s from %d of %d bytes", got, b.bytes.Load(), len(content))
	}
}
