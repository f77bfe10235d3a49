// Package rest serves a catalog over the Iceberg REST protocol. A client picks
// its ref with the warehouse setting, and its writes are commits on that branch.
package rest

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

const (
	maxRequestBytes = 16 << 20
	maxRequestTime  = 2 * time.Minute
)

// Catalog is what the server serves. It refuses with a *catalog.Refusal.
type Catalog interface {
	// At returns the tables at a ref, for one request.
	At(ctx context.Context, ref string, write bool) (View, error)
}

// View is the tables at one ref. Their names are "namespace.name".
type View interface {
	// Namespaces returns each namespace's properties.
	Namespaces(ctx context.Context) (map[string]map[string]string, error)
	SetNamespace(ctx context.Context, name string, properties map[string]string) error
	DropNamespace(ctx context.Context, name string) error
	// Tables returns the names, sorted.
	Tables(ctx context.Context) ([]string, error)
	// Table returns nil if there is none.
	Table(ctx context.Context, name string) (*icetable.Table, error)
	// Commit makes all the writes or none. It refuses with catalog.Conflict if a Base is not current.
	Commit(ctx context.Context, message string, writes []Write) error
	Close()
}

// Write is one table's part in a commit. Its files are checked and durable.
type Write struct {
	Name string
	// Base is nil for a new table, and Table for a dropped one.
	Base, Table *icetable.Table
	Kind        catalog.Kind
	// SameRows marks an Append that added none.
	SameRows bool
	// Unvalidated means that the write changed rows or columns unseen.
	Unvalidated bool
	// RenamedFrom is the name under which the same commit drops Table.
	RenamedFrom string
}

// Options configure a server.
type Options struct {
	// Warehouse is where new tables go.
	Warehouse *icetable.Warehouse
	// DefaultRef serves a client that names none.
	DefaultRef string
	// With either token set, every request needs one, and a write needs WriteToken.
	ReadToken, WriteToken string
	// Config is offered to clients as their default settings. It must hold no secret.
	Config map[string]string
	// Log, if set, gets a line for each commit and each failure of the server's own.
	Log io.Writer
}

type server struct {
	catalog Catalog
	Options
}

// call is one request, with the tables at its ref.
type call struct {
	*server
	View
	ctx     context.Context
	request *http.Request
	ref     string
	body    []byte
}

// route is one endpoint. Its handler returns the reply, or nil for none.
type route struct {
	method, path string
	write        bool
	handle       func(*call) (any, error)
}

const (
	namespacePath = "/v1/{prefix}/namespaces/{namespace}"
	tablePath     = namespacePath + "/tables/{table}"
)

var routes = []route{
	{"GET", "/v1/{prefix}/namespaces", false, (*call).listNamespaces},
	{"POST", "/v1/{prefix}/namespaces", true, (*call).createNamespace},
	{"GET", namespacePath, false, (*call).loadNamespace},
	{"HEAD", namespacePath, false, (*call).loadNamespace},
	{"DELETE", namespacePath, true, (*call).dropNamespace},
	{"POST", namespacePath + "/properties", true, (*call).updateNamespace},
	{"GET", namespacePath + "/tables", false, (*call).listTables},
	{"POST", namespacePath + "/tables", true, (*call).createTable},
	{"GET", tablePath, false, (*call).loadTable},
	{"HEAD", tablePath, false, (*call).loadTable},
	{"POST", tablePath, true, (*call).updateTable},
	{"DELETE", tablePath, true, (*call).dropTable},
	{"POST", "/v1/{prefix}/tables/rename", true, (*call).renameTable},
	{"POST", "/v1/{prefix}/transactions/commit", true, (*call).commitTransaction},
}

// New returns the server's handler.
func New(c Catalog, options Options) http.Handler {
	s := &server{c, options}
	s.Log, s.DefaultRef = cmp.Or(s.Log, io.Discard), cmp.Or(s.DefaultRef, catalog.Main)
	mux := http.NewServeMux()
	mux.Handle("GET /v1/config", s.handler(false, s.config))
	for _, endpoint := range routes {
		mux.Handle(endpoint.method+" "+endpoint.path, s.handler(endpoint.write, func(r *http.Request) (any, error) { return s.serve(endpoint, r) }))
	}
	mux.Handle("/", s.handler(false, func(r *http.Request) (any, error) {
		return nil, fail(http.StatusNotFound, "NotFoundException", "Lakepact does not serve %s %s", r.Method, r.URL.Path)
	}))
	return mux
}

func (s *server) handler(write bool, handle func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if cause := recover(); cause != nil {
				s.reply(w, r, nil, fmt.Errorf("internal error: %v", cause))
			}
		}()
		if err := s.authorize(r, write); err != nil {
			s.reply(w, r, nil, err)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), maxRequestTime)
		defer cancel()
		r = r.WithContext(ctx)
		r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
		result, err := handle(r)
		s.reply(w, r, result, err)
	}
}

func (s *server) reply(w http.ResponseWriter, r *http.Request, result any, err error) {
	status := http.StatusOK
	if err != nil {
		f := failureOf(err)
		status, result = f.Code, map[string]any{"error": f}
		if status >= http.StatusInternalServerError {
			_, _ = fmt.Fprintf(s.Log, "error: %s %s: %s\n", r.Method, r.URL.EscapedPath(), f.Message)
		}
	} else if result == nil || r.Method == http.MethodHead {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(result) // it fails only if the client has gone
}

// refPrefix keeps a ref's slashes and other marks out of the URL.
const refPrefix = "ref-"

func (s *server) config(r *http.Request) (any, error) {
	ref := cmp.Or(r.URL.Query().Get("warehouse"), s.DefaultRef)
	view, err := s.catalog.At(r.Context(), ref, false)
	if err != nil {
		return nil, err
	}
	view.Close()
	endpoints := make([]string, len(routes))
	for i, endpoint := range routes {
		endpoints[i] = endpoint.method + " " + endpoint.path
	}
	return map[string]any{
		"defaults":  orEmpty(s.Config),
		"overrides": map[string]string{"prefix": refPrefix + base64.RawURLEncoding.EncodeToString([]byte(ref)), "lakepact.ref": ref},
		"endpoints": endpoints,
	}, nil
}

func orEmpty(properties map[string]string) map[string]string {
	if properties == nil {
		return map[string]string{}
	}
	return properties
}

// serve handles a request again when it lost a race, since its requirements may still hold.
func (s *server) serve(endpoint route, r *http.Request) (result any, err error) {
	encoded, ok := strings.CutPrefix(r.PathValue("prefix"), refPrefix)
	ref, err := base64.RawURLEncoding.DecodeString(encoded)
	if !ok || err != nil || len(ref) == 0 {
		return nil, fail(http.StatusNotFound, "NoSuchWarehouseException", "the path must carry the prefix that GET /v1/config returns")
	}
	c := &call{server: s, ctx: r.Context(), request: r, ref: string(ref)}
	if c.body, err = io.ReadAll(r.Body); err != nil {
		return nil, badRequest("cannot read the request, which may have at most %d MiB: %v", maxRequestBytes>>20, err)
	}
	for range 5 {
		result, err = c.attempt(endpoint)
		if refusal, ok := errors.AsType[*catalog.Refusal](err); !ok || refusal.Rule != catalog.Conflict {
			break
		}
	}
	return result, err
}

func (c *call) attempt(endpoint route) (_ any, err error) {
	if c.View, err = c.catalog.At(c.ctx, c.ref, endpoint.write); err != nil {
		return nil, err
	}
	defer c.Close()
	return endpoint.handle(c)
}

func (c *call) decode(into any) error {
	if err := json.Unmarshal(c.body, into); err != nil {
		return badRequest("the request is malformed: %v", err)
	}
	return nil
}
