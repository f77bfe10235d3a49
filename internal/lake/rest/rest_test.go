package rest_test

import (
	"context"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/lake/rest"
	"github.com/lakepact/lakepact/internal/writemode"
)

func TestEndpointsAreTheProtocols(t *testing.T) {
	s := newServer(t)
	s.prefix = ""
	listed := []string{"GET /v1/config"}
	for _, endpoint := range s.expect(200, "GET", "/config", "")["endpoints"].([]any) {
		listed = append(listed, endpoint.(string))
	}
	slices.Sort(listed)
	if !slices.Equal(listed, slices.Sorted(maps.Keys(operations))) {
		t.Errorf("got %q", listed)
	}
	s.refuses(404, "NoSuchWarehouseException", "GET", "/config?warehouse=nowhere", "")
	s.refuses(404, "prefix", "GET", "/main/namespaces", "")
}

func TestNamespaces(t *testing.T) {
	s := newServer(t)
	s.refuses(409, "AlreadyExistsException", "POST", "/namespaces", `{"namespace": ["shop"]}`)
	s.refuses(400, "one level", "POST", "/namespaces", `{"namespace": ["a", "b"]}`)
	s.refuses(400, "", "POST", "/namespaces", `{"namespace": ["a/b"]}`)
	s.refuses(404, "NoSuchNamespaceException", "GET", "/namespaces?parent=none", "")
	s.refuses(422, "both", "POST", "/namespaces/shop/properties", `{"updates": {"a": "1"}, "removals": ["a"]}`)
	s.expect(200, "POST", "/namespaces/shop/properties", `{"updates": {"a": "1", "b": "2"}}`)
	changed := s.expect(200, "POST", "/namespaces/shop/properties", `{"removals": ["a", "c"]}`)
	if got := fmt.Sprint(changed, s.expect(200, "GET", "/namespaces/shop", "")["properties"]); got != "map[missing:[c] removed:[a] updated:[]] map[b:2]" {
		t.Error(got)
	}
	s.expect(200, "POST", tables, creation("orders", ""))
	s.refuses(409, "NamespaceNotEmptyException", "DELETE", "/namespaces/shop", "")
	s.expect(204, "DELETE", orders+"?purgeRequested=true", "")
	s.expect(204, "HEAD", "/namespaces/shop", "")
	s.expect(204, "DELETE", "/namespaces/shop", "")
	s.expect(404, "HEAD", "/namespaces/shop", "")
}

func TestTablesListInPages(t *testing.T) {
	s := newServer(t)
	for _, name := range []string{"b", "a é?#", "c"} {
		s.expect(200, "POST", tables, creation(name, ""))
	}
	s.expect(204, "HEAD", tables+"/a%20%C3%A9%3F%23", "")
	first := s.expect(200, "GET", tables+"?pageToken=&pageSize=2", "")
	second := s.expect(200, "GET", fmt.Sprint(tables, "?pageSize=2&pageToken=", first["next-page-token"]), "")
	if got := fmt.Sprint(len(first["identifiers"].([]any)), second); got != "2 map[identifiers:[map[name:c namespace:[shop]]] next-page-token:<nil>]" {
		t.Error(got)
	}
	s.refuses(400, "pageSize", "GET", tables+"?pageToken=&pageSize=0", "")
	if all := s.expect(200, "GET", tables+"?pageSize=2", ""); len(all["identifiers"].([]any)) != 3 || all["next-page-token"] != nil {
		t.Errorf("without pageToken, got %v", all)
	}
	s.refuses(409, "AlreadyExistsException", "POST", tables, creation("b", ""))
	s.refuses(404, "NoSuchNamespaceException", "POST", "/namespaces/none/tables", creation("b", ""))
	s.refuses(404, "NoSuchTableException", "GET", tables+"/..%2F..", "")
}

func TestCommit(t *testing.T) {
	s := newServer(t)
	s.expect(200, "POST", tables, creation("orders", ""))
	first, rival := s.appendRow("shop.orders"), s.appendRow("shop.orders")
	s.expect(200, "POST", orders, adding(first))
	s.refuses(409, "CommitFailedException", "POST", orders, adding(rival))
	s.expect(200, "POST", orders, adding(s.appendRow("shop.orders")))
	s.refuses(400, "lakepact revert", "POST", orders, updates(setMain(first.ID)))

	// Neither a change of properties nor a new name passes for a validation.
	s.expect(200, "POST", orders, updates(`{"action": "set-properties", "updates": {"owner": "sales"}}`))
	s.expect(204, "POST", "/tables/rename", `{"source": {"namespace": ["shop"], "name": "orders"}, "destination": {"namespace": ["shop"], "name": "sales"}}`)
	if table := s.recorded("shop.sales"); table.Rows != 2 || !table.Unvalidated || s.recorded("shop.orders") != nil {
		t.Errorf("got %+v", table)
	}
}

func TestTransactionIsAllOrNothing(t *testing.T) {
	s := newServer(t)
	change := func(name, commit string) string {
		return fmt.Sprintf(`{"identifier": {"namespace": ["shop"], "name": %q}, %s`, name, commit[1:])
	}
	s.expect(200, "POST", tables, creation("a", ""))
	s.expect(200, "POST", tables, creation("b", ""))
	a, b := change("a", adding(s.appendRow("shop.a"))), change("b", adding(s.appendRow("shop.b")))
	stale := change("b", `{"requirements": [{"type": "assert-current-schema-id", "current-schema-id": 7}], "updates": []}`)
	s.refuses(409, "schema is 0", "POST", "/transactions/commit", `{"table-changes": [`+a+`,`+stale+`]}`)
	s.refuses(400, "twice", "POST", "/transactions/commit", `{"table-changes": [`+a+`,`+a+`]}`)
	before := must(s.Catalog.Resolve(s.ctx, "main"))
	s.expect(204, "POST", "/transactions/commit", `{"table-changes": [`+a+`,`+b+`]}`)
	if must(s.Catalog.Resolve(s.ctx, "main~1")) != before || s.recorded("shop.a").Rows+s.recorded("shop.b").Rows != 2 {
		t.Error("the tables were not written in one commit")
	}
}

func TestOneOfRacingCommitsWins(t *testing.T) {
	s := newServer(t)
	s.expect(200, "POST", tables, creation("orders", ""))
	commits, statuses := make([]string, 6), make([]int, 6)
	for i := range commits {
		commits[i] = adding(s.appendRow("shop.orders"))
	}
	var racing sync.WaitGroup
	for i, commit := range commits {
		racing.Go(func() { statuses[i], _ = s.send("POST", orders, commit) })
	}
	racing.Wait()
	slices.Sort(statuses)
	if !slices.Equal(statuses, []int{200, 409, 409, 409, 409, 409}) || s.recorded("shop.orders").Rows != 1 {
		t.Errorf("got %v", statuses)
	}
}

func TestSchemaChanges(t *testing.T) {
	s := newServer(t)
	for name, declared := range map[string]bool{"shop.orders": true, "shop.loose": false} {
		write := catalog.Write{Table: name, Kind: catalog.Replace, State: must(s.State(s.ctx, s.written(name, writemode.Replace, declared)))}
		must(s.Catalog.Commit(s.ctx, catalog.Change{Branch: "main", Writes: []catalog.Write{write}}))
	}
	const extra = `{"id": 2, "name": "m", "type": "int", "required": false}`
	s.refuses(400, `contract: it has no column "m"`, "POST", orders, newSchema(fieldN, extra))
	s.refuses(400, `contract: it declares the column "n"`, "POST", orders, newSchema(strings.Replace(fieldN, `"n"`, `"renamed"`, 1)))
	s.refuses(400, "only Lakepact", "POST", orders, updates(`{"action": "remove-properties", "removals": ["lakepact.declared"]}`))
	s.refuses(400, "lakepact gc", "POST", orders, updates(`{"action": "set-properties", "updates": {"gc.enabled": "true"}}`))
	s.expect(200, "POST", orders, newSchema(strings.Replace(fieldN, `"n"`, `"n", "doc": "Documented."`, 1)))

	s.refuses(400, "cannot change from long to string", "POST", tables+"/loose", newSchema(strings.Replace(fieldN, "long", "string", 1)))
	s.refuses(400, "is required", "POST", tables+"/loose", newSchema(fieldN, strings.Replace(extra, "false", "true", 1)))
	s.refuses(400, "does not support", "POST", tables+"/loose", newSchema(fieldN, strings.Replace(extra, "int", "variant", 1)))
	s.expect(200, "POST", tables+"/loose", newSchema(fieldN, extra))
}

func TestClientStaysInsideTheWarehouse(t *testing.T) {
	s := newServer(t)
	outside := t.TempDir()
	s.refuses(400, "location", "POST", tables, creation("orders", fmt.Sprintf(`, "location": %q`, outside)))
	s.refuses(400, "location", "POST", tables, creation("orders", fmt.Sprintf(`, "properties": {"write.data.path": %q}`, outside)))
	s.refuses(400, "", "POST", tables, creation("../orders", ""))
	folder := s.expect(200, "POST", tables, creation("orders", ""))["metadata"].(shape)["location"].(string)
	s.refuses(400, "location", "POST", orders, updates(fmt.Sprintf(`{"action": "set-location", "location": %q}`, filepath.Join(outside, filepath.Base(folder)))))

	// Each of these is a good manifest list, in the wrong place.
	snapshot := s.appendRow("shop.orders")
	good := strings.TrimPrefix(snapshot.ManifestList, "file://")
	copied, link := filepath.Join(outside, "list.avro"), filepath.Join(filepath.Dir(good), "link.avro")
	if os.WriteFile(copied, must(os.ReadFile(good)), 0o600) != nil || os.Symlink(copied, link) != nil {
		t.Fatal("cannot copy the manifest list")
	}
	for _, snapshot.ManifestList = range []string{
		copied, link, folder + "/metadata/" + must(filepath.Rel(filepath.Dir(good), copied)),
		filepath.Join(outside, filepath.Base(folder), "metadata", filepath.Base(good)),
	} {
		s.refuses(400, filepath.Base(snapshot.ManifestList), "POST", orders, adding(snapshot))
	}
	snapshot.ManifestList = good
	if os.Truncate(must(filepath.Glob(filepath.Dir(good) + "/../data/*"))[0], 5) != nil {
		t.Fatal("cannot tear the data file")
	}
	s.refuses(400, "has 5 bytes", "POST", orders, adding(snapshot))
	if left := must(os.ReadDir(outside)); len(left) != 1 {
		t.Errorf("outside the warehouse there is %v", left)
	}
}

func TestTokens(t *testing.T) {
	s := newServer(t)
	s.header.Set("Origin", "https://page.invalid")
	s.refuses(403, "localhost", "GET", "/namespaces", "")
	rebound := httptest.NewRecorder()
	s.handler.ServeHTTP(rebound, httptest.NewRequestWithContext(s.ctx, "GET", "http://page.invalid/v1/config", nil))
	if rebound.Code != 403 {
		t.Errorf("under another host's name, got %d", rebound.Code)
	}

	s.handler = rest.New(s.Lake, rest.Options{Warehouse: s.Warehouse, ReadToken: "reader", WriteToken: "writer"})
	for header, want := range map[string][2]int{
		"": {401, 401}, "Bearer ": {401, 401}, "Bearer read": {401, 401}, "Basic writer": {401, 401}, "Bearer reader": {200, 403}, "bearer writer": {200, 200},
	} {
		s.header.Set("Authorization", header)
		s.expect(want[0], "GET", "/namespaces", "")
		s.expect(want[1], "POST", tables, creation("orders", ""))
	}
	s.handler = rest.New(s.Lake, rest.Options{Warehouse: s.Warehouse, ReadToken: "reader"})
	s.header.Set("Authorization", "Bearer ")
	s.expect(401, "DELETE", orders, "")
}

func TestOnlyBranchesTakeWrites(t *testing.T) {
	s := newServer(t)
	s.expect(200, "POST", tables, creation("orders", ""))
	s.use(must(s.Catalog.Resolve(s.ctx, "main")))
	s.expect(200, "GET", orders, "")
	s.refuses(403, "ForbiddenException", "DELETE", orders, "")
}

func TestLargeRequestIsRefused(t *testing.T) {
	newServer(t).refuses(400, "16 MiB", "POST", tables, strings.Repeat(" ", 17<<20))
}

// unsure is a catalog whose commits land, but whose answer is lost.
type unsure struct {
	rest.Catalog
	rest.View
}

func (u unsure) At(ctx context.Context, ref string, write bool) (_ rest.View, err error) {
	u.View, err = u.Catalog.At(ctx, ref, write)
	return u, err
}

func (u unsure) Commit(ctx context.Context, message string, writes []rest.Write) error {
	_ = u.View.Commit(ctx, message, writes)
	return catalog.ErrUnknownOutcome
}

func TestCommitThatMayHaveLandedKeepsItsFiles(t *testing.T) {
	s := newServer(t)
	s.handler = rest.New(unsure{Catalog: s.Lake}, rest.Options{Warehouse: s.Warehouse})
	if reply := s.expect(500, "POST", tables, creation("orders", "")); !strings.Contains(fmt.Sprint(reply), "CommitStateUnknownException") {
		t.Error(reply)
	}
	s.expect(200, "GET", orders, "")
}

func TestSchemaChangeIsNewContent(t *testing.T) {
	s := newServer(t)
	write := catalog.Write{Table: "shop.orders", Kind: catalog.Replace, State: must(s.State(s.ctx, s.written("shop.orders", writemode.Replace, false)))}
	must(s.Catalog.Commit(s.ctx, catalog.Change{Branch: "main", Writes: []catalog.Write{write}}))
	for _, c := range []struct {
		change  string
		differs bool
	}{
		{updates(`{"action": "set-properties", "updates": {"owner": "shop"}}`), false},
		{updates(`{"action": "set-properties", "updates": {"schema.name-mapping.default": "[]"}}`), true},
		{newSchema(`{"id": 2, "name": "n", "type": "long", "required": false}`), true},
	} {
		before := s.recorded("shop.orders").Content
		s.expect(200, "POST", orders, c.change)
		if differs := s.recorded("shop.orders").Content != before; differs != c.differs {
			t.Errorf("after %s, new content is %v", c.change, differs)
		}
	}
}
