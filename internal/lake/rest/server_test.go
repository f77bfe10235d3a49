package rest_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/rest"
	"github.com/lakepact/lakepact/internal/writemode"
	"github.com/lakepact/lakepact/runtimecheck"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// server is a real catalog behind the handler. It holds the namespace shop.
type server struct {
	t   testing.TB
	ctx context.Context
	rest.Lake
	handler http.Handler
	header  http.Header
	prefix  string
}

func newServer(t testing.TB) *server {
	s := &server{t: t, ctx: context.Background(), header: http.Header{}}
	s.Catalog = must(catalog.Open(s.ctx, catalog.Options{Location: filepath.Join(t.TempDir(), "lake"), Create: true}))
	t.Cleanup(func() { _ = s.Catalog.Close() })
	s.Warehouse = must(icetable.Open(s.Catalog.Warehouse().Root))
	s.State = func(ctx context.Context, t *icetable.Table) (catalog.State, error) {
		rows, nulls, _, err := t.Counts(ctx)
		return catalog.State{Metadata: t.Location(), Contract: t.Contract(), Rows: rows, Nulls: nulls}, err
	}
	s.handler = rest.New(s.Lake, rest.Options{Warehouse: s.Warehouse})
	s.use("main")
	s.expect(200, "POST", "/namespaces", `{"namespace": ["shop"]}`)
	return s
}

func (s *server) use(ref string) {
	s.prefix = ""
	s.prefix = "/" + s.expect(200, "GET", "/config?warehouse="+ref, "")["overrides"].(map[string]any)["prefix"].(string)
}

// send checks every reply against the protocol.
func (s *server) send(method, path, body string) (int, map[string]any) {
	s.t.Helper()
	request := httptest.NewRequestWithContext(s.ctx, method, "http://localhost/v1"+s.prefix+path, strings.NewReader(body))
	request.Header = s.header.Clone()
	recorder := httptest.NewRecorder()
	s.handler.ServeHTTP(recorder, request)
	var reply map[string]any
	if recorder.Code != http.StatusNoContent {
		decoder := json.NewDecoder(recorder.Body)
		decoder.UseNumber()
		if decoder.Decode(&reply) != nil {
			s.t.Fatalf("%s %s: the reply with status %d is not JSON", method, path, recorder.Code)
		}
	}
	if err := conforms(request, recorder.Code, reply); err != nil {
		s.t.Errorf("%s %s %.200s: %v in %v", method, path, body, err, reply)
	}
	return recorder.Code, reply
}

func (s *server) expect(status int, method, path, body string) map[string]any {
	s.t.Helper()
	got, reply := s.send(method, path, body)
	if got != status {
		s.t.Fatalf("%s %s %.300s: got %d %v, want %d", method, path, body, got, reply, status)
	}
	return reply
}

// refuses expects an error that holds some text, and no commit.
func (s *server) refuses(status int, text, method, path, body string) {
	s.t.Helper()
	before := must(s.Catalog.Resolve(s.ctx, "main"))
	if reply := s.expect(status, method, path, body); !strings.Contains(fmt.Sprint(reply), text) {
		s.t.Errorf("%s %s %.300s: got %v, want %q in it", method, path, body, reply, text)
	}
	if must(s.Catalog.Resolve(s.ctx, "main")) != before {
		s.t.Errorf("%s %s was refused, but moved the branch", method, path)
	}
}

const (
	tables = "/namespaces/shop/tables"
	orders = tables + "/orders"
	fieldN = `{"id": 1, "name": "n", "type": "long", "required": false}`
)

func creation(name, more string) string {
	return fmt.Sprintf(`{"name": %q, "schema": {"type": "struct", "fields": [%s]}%s}`, name, fieldN, more)
}

func updates(each ...string) string {
	return `{"requirements": [], "updates": [` + strings.Join(each, ",") + `]}`
}

func newSchema(fields ...string) string {
	return updates(`{"action": "add-schema", "schema": {"type": "struct", "fields": [`+strings.Join(fields, ",")+`]}}`, `{"action": "set-current-schema", "schema-id": -1}`)
}

func (s *server) recorded(name string) *catalog.Table {
	return must(must(s.Catalog.At(s.ctx, "main")).Table(s.ctx, name))
}

// written writes a row as an engine would: files and a snapshot, but no commit.
func (s *server) written(name string, mode writemode.Mode, declared bool) *icetable.Table {
	change := icetable.Change{Name: name, Mode: mode, Declared: declared}
	change.Contract.Columns = []contract.Column{{Name: "n", Type: contract.Of(contract.Int64), Nullable: true}}
	if base := s.recorded(name); base != nil {
		change.Base = must(s.Warehouse.Load(s.ctx, base.Metadata))
	}
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, must(runtimecheck.ArrowSchema(change.Contract.Columns)), strings.NewReader(`[{"n": 1}]`))
	writer := must(s.Warehouse.NewWriter(s.ctx, change))
	if err != nil || writer.Write(batch) != nil {
		s.t.Fatal("cannot write the row")
	}
	return must(writer.Commit())
}

func setMain(id int64) string {
	return fmt.Sprintf(`{"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": %d}`, id)
}

// adding is the commit of a snapshot.
func adding(snapshot *icemeta.Snapshot) string {
	return fmt.Sprintf(`{"requirements": [{"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": %s}], "updates": [{"action": "add-snapshot", "snapshot": %s}, %s]}`,
		must(json.Marshal(snapshot.ParentID)), must(json.Marshal(snapshot)), setMain(snapshot.ID))
}

func (s *server) appendRow(name string) *icemeta.Snapshot {
	return s.written(name, writemode.Append, false).Metadata().Current()
}
