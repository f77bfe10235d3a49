package restclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// service is a REST catalog whose listings come one name to a page.
type service struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string
	tokens   []string
	column   string
	// before may answer a request itself.
	before func(http.ResponseWriter, *http.Request) bool
}

const tableReply = `{"metadata-location": "s3://b/m.json", "metadata": {"format-version": 2, "current-schema-id": 1, "current-snapshot-id": 2,
	"properties": {"comment": "Rides."},
	"schemas": [{"type": "struct", "schema-id": 0, "fields": [{"id": 1, "name": "old", "type": "int", "required": false}]},
	            {"type": "struct", "schema-id": 1, "fields": [{"id": 2, "name": %q, "type": "decimal(9, 2)", "required": true, "doc": "Paid."}]}],
	"snapshots": [{"snapshot-id": 1, "schema-id": 0, "summary": {"total-records": "5"}}, {"snapshot-id": 2, "summary": {"total-records": "7"}}],
	"refs": {"v1": {"type": "tag", "snapshot-id": 1}, "audit": {"type": "branch", "snapshot-id": 1}}}}`

func newService(t *testing.T) *service {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv(tokenVariable, "")
	t.Setenv(hostTokensVariable, "")
	s := &service{column: "fare"}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests, s.tokens = append(s.requests, r.URL.RequestURI()), append(s.tokens, r.Header.Get("Authorization"))
	before, column := s.before, s.column
	s.mu.Unlock()
	if before != nil && before(w, r) {
		return
	}
	second := r.URL.Query().Get("pageToken") == "next page"
	reply := map[string]string{
		"/api/v1/config":                          `{"defaults": {}, "overrides": {"prefix": "p"}, "endpoints": ["GET /v1/{prefix}/namespaces/{namespace}/views/{view}"]}`,
		"/api/v1/p/namespaces":                    map[bool]string{false: `{"namespaces": [["empty"]], "next-page-token": "next page"}`, true: `{"namespaces": [["Taxi"]]}`}[second],
		"/api/v1/p/namespaces/empty/tables":       `{"identifiers": [], "next-page-token": null}`,
		"/api/v1/p/namespaces/Taxi/tables":        map[bool]string{false: `{"identifiers": [{"name": "zones"}], "next-page-token": "next page"}`, true: `{"identifiers": [{"name": "Trips"}]}`}[second],
		"/api/v1/p/namespaces/Taxi/tables/Trips":  fmt.Sprintf(tableReply, column),
		"/api/v1/p/namespaces/Taxi/tables/legacy": `{"metadata": {"format-version": 1, "current-snapshot-id": -1, "schema": {"type": "struct", "fields": [{"id": 1, "name": "id", "type": "long", "required": true}]}}}`,
		"/api/v1/p/namespaces/Taxi/views/paid":    `{"metadata": {"current-version-id": 2, "versions": [{"version-id": 2, "schema-id": 3}], "schemas": [{"type": "struct", "schema-id": 3, "fields": [{"id": 1, "name": "n", "type": "long", "required": false}]}]}}`,
	}[r.URL.Path]
	w.Header().Set("ETag", column)
	switch {
	case reply == "":
		w.WriteHeader(http.StatusNotFound)
	case r.Header.Get("If-None-Match") == column:
		w.WriteHeader(http.StatusNotModified)
	default:
		_, _ = w.Write([]byte(reply))
	}
}

func (s *service) change(how func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	how()
}

func open(t *testing.T, location string, chosen bool) *Catalog {
	c, err := Open(location, chosen)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// configure writes the credentials file of the user that newService made up.
func configure(t *testing.T, text string) {
	path := filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "lakepact", "credentials.yml")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// load describes a table by its name, first column and rows.
func load(ctx context.Context, c *Catalog, ref, name string) string {
	tables, failures := c.Tables(ctx, ref, []string{name})
	switch t := tables[0]; {
	case t == nil:
		return fmt.Sprint(failures[0])
	case t.LacksRef:
		return fmt.Sprint(t.Name, " lacks the ref, and has ", len(t.Contract.Columns), " columns")
	default:
		return fmt.Sprint(t.Name, " ", t.Contract.Columns[0].Name, " ", t.Contract.Columns[0].Type, " ", t.Rows)
	}
}

const trips = "Taxi.Trips fare Decimal(9,2) 7"

func expect(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}

func TestLoadsOnlyWhatIsNamedAndOnce(t *testing.T) {
	s := newService(t)
	c := open(t, s.URL+"/api/?warehouse=w", false)
	expect(t, load(t.Context(), c, "main", "Taxi.Trips"), trips)
	expect(t, load(t.Context(), c, "main", "Taxi.Trips"), trips)
	if want := []string{"/api/v1/config?warehouse=w", "/api/v1/p/namespaces/Taxi/tables/Trips?snapshots=refs"}; !slices.Equal(s.requests, want) {
		t.Errorf("it asked for %q", s.requests)
	}
	expect(t, load(t.Context(), c, "main", "taxi.trips"), trips)
	expect(t, load(t.Context(), c, "main", "Taxi.legacy"), "Taxi.legacy id Int64 -1")
	expect(t, load(t.Context(), c, "main", "Taxi.paid"), "Taxi.paid n Int64 -1")
	expect(t, load(t.Context(), c, "main", "Taxi.nothing"), "<nil>")
	expect(t, fmt.Sprint(c.Names(t.Context(), "main")), "[Taxi.Trips Taxi.zones]")
}

func TestTablesLoadSideBySide(t *testing.T) {
	s := newService(t)
	var arrived sync.WaitGroup
	arrived.Add(2)
	s.before = func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "/tables/") {
			arrived.Done()
			arrived.Wait()
		}
		return false
	}
	if _, failures := open(t, s.URL+"/api", false).Tables(t.Context(), "main", []string{"Taxi.Trips", "Taxi.legacy"}); errors.Join(failures...) != nil {
		t.Error(failures)
	}
}

func TestRefs(t *testing.T) {
	s := newService(t)
	c := open(t, s.URL+"/api", false)
	expect(t, load(t.Context(), c, "v1", "Taxi.Trips"), "Taxi.Trips old Int32 5")
	expect(t, load(t.Context(), c, "audit", "Taxi.Trips"), "Taxi.Trips fare Decimal(9,2) 5")
	expect(t, load(t.Context(), c, "audit", "Taxi.legacy"), "Taxi.legacy lacks the ref, and has 0 columns")
	expect(t, load(t.Context(), c, "audit", "Taxi.paid"), "Taxi.paid n")
	expect(t, load(t.Context(), c, "", "Taxi.Trips"), trips)
	load(t.Context(), c, "audti", "Taxi.Trips")
	if !c.LacksRef("audti") || c.LacksRef("audit") {
		t.Error("a mistyped ref is not told from one that some table has")
	}

	s.before = func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.URL.Path, "/iceberg/") {
			return false
		}
		_, _ = fmt.Fprintf(w, `{"overrides": {%q: "true", "prefix": "p", "uri": %q}}`, nessieSetting, s.URL+"/api/")
		return true
	}
	for location, want := range map[string]string{"/iceberg": "/iceberg/team%2Fa/v1/config", "/api?warehouse=w-{ref}": "/api/v1/config?warehouse=w-team%2Fa"} {
		s.requests = nil
		c := open(t, s.URL+location, false)
		expect(t, load(t.Context(), c, "team/a", "Taxi.Trips"), trips)
		if !slices.Contains(s.requests, want) || c.LacksRef("team/a") {
			t.Errorf("%s: it asked for %q", location, s.requests)
		}
	}
}

func TestAnotherRefIsNeverReadInItsPlace(t *testing.T) {
	s := newService(t)
	s.before = func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/api/v1/config" {
			return false
		}
		// As behind a proxy that drops the query.
		_, _ = fmt.Fprintf(w, `{"overrides": {"prefix": "p", %q: "dev"}}`, lakepactRefSetting)
		return true
	}
	c := open(t, s.URL+"/api?warehouse=dev", false)
	expect(t, load(t.Context(), c, "", "Taxi.Trips"), trips)
	expect(t, load(t.Context(), c, "dev", "Taxi.Trips"), trips)
	expect(t, load(t.Context(), c, "main", "Taxi.Trips"), `it answers with the ref "dev" instead`)
	expect(t, load(t.Context(), open(t, s.URL+"/api/{ref}", false), ".", "Taxi.Trips"), "no ref can have that name")
}

func TestTokenGoesOnlyToItsHost(t *testing.T) {
	s, other := newService(t), newService(t)
	host := strings.TrimPrefix(s.URL, "http://")
	sent := func(to *service, chosen bool) string {
		to.tokens = nil
		load(t.Context(), open(t, to.URL+"/api", chosen), "main", "Taxi.Trips")
		return strings.Join(slices.Compact(to.tokens), "|")
	}
	t.Setenv(tokenVariable, "general")
	if chosen, named := sent(s, true), sent(s, false); chosen != "Bearer general" || named != "" {
		t.Errorf("a chosen catalog got %q, and a project's %q", chosen, named)
	}
	t.Setenv(hostTokensVariable, "elsewhere.invalid=no, "+host+"=a=b")
	if own, stranger := sent(s, false), sent(other, false); own != "Bearer a=b" || stranger != "" {
		t.Errorf("its host got %q, and another %q", own, stranger)
	}

	other.requests = nil
	s.before = func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/api/v1/config" {
			_, _ = fmt.Fprintf(w, `{"overrides": {"prefix": "p", "uri": %q}}`, other.URL+"/api")
		} else {
			http.Redirect(w, r, other.URL+r.URL.Path, http.StatusFound)
		}
		return true
	}
	expect(t, load(t.Context(), open(t, s.URL+"/api", false), "main", "Taxi.Trips"), "redirects")
	if len(other.requests) > 0 {
		t.Errorf("it was led to ask another host for %q", other.requests)
	}
}

func TestKeyNamesOneOrigin(t *testing.T) {
	for address, want := range map[string]bool{
		"https://lake.invalid/api": true, "https://LAKE.invalid:443": true,
		"http://lake.invalid": false, "https://lake.invalid:8443": false, "https://lake.invalid.evil.invalid": false,
	} {
		if catalog, _ := url.Parse(address); names("lake.invalid", catalog) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}

func TestSignsInAgainWhenTheTokenExpires(t *testing.T) {
	s, issued := newService(t), 0
	configure(t, s.URL+": {client_id: me, client_secret: hush}")
	s.before = func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.URL.Path == "/api/v1/oauth/tokens" && r.PostFormValue("client_secret") == "hush":
			issued++
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"access_token": "token%d", "token_type": "bearer", "expires_in": 3600}`, issued)
		case r.Header.Get("Authorization") != "Bearer token2":
			w.WriteHeader(statusTokenExpired)
			_, _ = fmt.Fprintf(w, `{"error": {"message": "%s has expired"}}`, r.Header.Get("Authorization"))
		default:
			return false
		}
		return true
	}
	expect(t, load(t.Context(), open(t, s.URL+"/api", false), "main", "Taxi.Trips"), trips)

	t.Setenv(tokenVariable, "stale-secret")
	expect(t, load(t.Context(), open(t, s.URL+"/api", true), "main", "Taxi.Trips"), "Bearer *** has expired; your token for it is wrong or has expired")
}

func TestSlowOrFailingCatalog(t *testing.T) {
	s, release := newService(t), make(chan struct{})
	s.before = func(http.ResponseWriter, *http.Request) bool { <-release; return false }
	c := open(t, s.URL+"/api", false)
	hurried, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	version := c.Version()
	expect(t, load(hurried, c, "main", "Taxi.Trips"), ErrPending.Error())
	close(release)
	expect(t, load(t.Context(), c, "main", "Taxi.Trips"), trips)
	if c.Version() == version {
		t.Error("the late answer did not change the version")
	}

	version = c.Version()
	c.refresh()
	s.change(func() {
		s.before = func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusBadGateway); return true }
	})
	c.refresh()
	expect(t, load(t.Context(), c, "main", "Taxi.Trips"), trips)
	if c.Version() != version {
		t.Error("the version changed, though the answer did not")
	}
	expect(t, load(t.Context(), c, "main", "Taxi.legacy"), "it answered 502")

	s.change(func() { s.before, s.column = nil, "price" })
	c.refresh()
	expect(t, load(t.Context(), c, "main", "Taxi.legacy"), "Taxi.legacy id")
	expect(t, load(t.Context(), c, "main", "Taxi.Trips"), "price")
	if c.Version() == version {
		t.Error("the new schema did not change the version")
	}
}
