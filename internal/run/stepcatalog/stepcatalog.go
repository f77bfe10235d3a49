// Package stepcatalog serves the tables of one step to a cluster, over the
// Iceberg REST protocol. The cluster sees nothing else of the lake, and can only
// append to the step's output.
package stepcatalog

import (
	"context"
	"crypto/rand"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/lake/rest"
)

// Server is a running catalog. Close it.
type Server struct {
	// URI is its address, and Token what a client must present.
	URI, Token string

	http   *http.Server
	mutex  sync.Mutex
	tables map[string]*icetable.Table
	output string
}

// Start listens on a free port of host, which is the name by which the cluster reaches this machine.
func Start(host string, warehouse *icetable.Warehouse) (*Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	s := &Server{URI: "http://" + net.JoinHostPort(host, port), Token: rand.Text(), tables: map[string]*icetable.Table{}}
	s.http = &http.Server{
		Handler:           rest.New(view{s}, rest.Options{Warehouse: warehouse, WriteToken: s.Token}),
		ReadHeaderTimeout: 30 * time.Second, ErrorLog: log.New(io.Discard, "", 0),
	}
	go func() { _ = s.http.Serve(listener) }() // It ends with Close; a client reports any other end.
	return s, nil
}

// Close stops serving.
func (s *Server) Close() { _ = s.http.Close() }

// Show serves a table for reading, as "namespace.name".
func (s *Server) Show(name string, table *icetable.Table) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.tables[name] = table
}

// Receive serves a table for one append. The function ends that, and returns the
// table after the append, or nil if there was none.
func (s *Server) Receive(name string, table *icetable.Table) (end func() *icetable.Table) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.tables[name], s.output = table, name
	return func() *icetable.Table {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.output = ""
		if s.tables[name] == table {
			return nil
		}
		return s.tables[name]
	}
}

var errReadOnly = &catalog.Refusal{Rule: catalog.ReadOnly, Problem: "a model cannot write tables itself", Advice: "return the rows instead"}

// view is the server as the REST handler sees it.
type view struct{ server *Server }

func (v view) At(context.Context, string, bool) (rest.View, error)         { return v, nil }
func (view) SetNamespace(context.Context, string, map[string]string) error { return errReadOnly }
func (view) DropNamespace(context.Context, string) error                   { return errReadOnly }
func (view) Close()                                                        {}

func (v view) Namespaces(ctx context.Context) (map[string]map[string]string, error) {
	namespaces := map[string]map[string]string{}
	tables, err := v.Tables(ctx)
	for _, table := range tables {
		namespace, _, _ := strings.Cut(table, ".")
		namespaces[namespace] = map[string]string{}
	}
	return namespaces, err
}

func (v view) Tables(context.Context) ([]string, error) {
	v.server.mutex.Lock()
	defer v.server.mutex.Unlock()
	return slices.Sorted(maps.Keys(v.server.tables)), nil
}

// Table matches in any case, as a name in SQL does.
func (v view) Table(_ context.Context, name string) (*icetable.Table, error) {
	v.server.mutex.Lock()
	defer v.server.mutex.Unlock()
	found := v.server.tables[name]
	for other, table := range v.server.tables {
		if found == nil && ident.Same(name, other) {
			found = table
		}
	}
	return found, nil
}

func (v view) Commit(_ context.Context, _ string, writes []rest.Write) error {
	s := v.server
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(writes) != 1 || writes[0].Name != s.output || writes[0].Kind != catalog.Append {
		return errReadOnly
	}
	s.tables[s.output], s.output = writes[0].Table, ""
	return nil
}
