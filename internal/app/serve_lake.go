package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/lakepact/lakepact/internal/lake/rest"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/workspace"
)

// servedLake answers each request from the catalog that is then at the server's location.
type servedLake struct {
	env     Env
	place   workspace.Place
	options rest.Options

	mu sync.Mutex
	// current is nil while there is no catalog.
	current *lakeHandler
	closing sync.WaitGroup
}

type lakeHandler struct {
	http.Handler
	lake     *lake
	requests sync.WaitGroup
}

// follow serves l, and then whatever replaces it.
func (e Env) follow(l *lake, request ServeRequest) *servedLake {
	s := &servedLake{env: e, place: l.Place, options: rest.Options{DefaultRef: l.Place.Ref, ReadToken: request.ReadToken, WriteToken: request.WriteToken, Log: e.Log}}
	s.current = s.handler(l)
	return s
}

func (s *servedLake) handler(l *lake) *lakeHandler {
	options := s.options
	options.Warehouse, options.Config = l.Warehouse, l.Warehouse.ClientSettings()
	tables := rest.Lake{Catalog: l.Catalog, Warehouse: l.Warehouse, State: scan.State, Warnings: s.env.Log}
	return &lakeHandler{Handler: rest.New(tables, options), lake: l}
}

func (s *servedLake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.options.Admits(r) {
		rest.New(lostCatalog{errors.New("the request is not authorized")}, s.options).ServeHTTP(w, r)
		return
	}
	h, err := s.acquire(r.Context())
	if err != nil {
		rest.New(lostCatalog{err}, s.options).ServeHTTP(w, r)
		return
	}
	defer h.requests.Done()
	h.ServeHTTP(w, r)
}

// acquire counts a request with the handler that it returns. It holds no lock while it asks the database.
func (s *servedLake) acquire(ctx context.Context) (*lakeHandler, error) {
	if h := s.join(); h != nil {
		replaced, err := h.lake.Catalog.Replaced(ctx)
		if err == nil && !replaced {
			return h, nil
		}
		h.requests.Done()
		if err != nil {
			return nil, err
		}
		s.drop(h)
	}
	l, err := openCatalogAt(ctx, s.place, false)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		_, _ = fmt.Fprintln(s.env.Log, "note: opened the catalog", l.Catalog.Location(), "again")
		s.current = s.handler(l)
	} else {
		s.closing.Go(l.Close) // Another request opened it first.
	}
	s.current.requests.Add(1)
	return s.current, nil
}

// join counts a request with the present handler, if there is one.
func (s *servedLake) join() *lakeHandler {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil {
		s.current.requests.Add(1)
	}
	return s.current
}

// drop retires h, unless another request has.
func (s *servedLake) drop(h *lakeHandler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == h {
		s.retire()
	}
}

// retire closes the present catalog once its requests have ended.
func (s *servedLake) retire() {
	if h := s.current; h != nil {
		s.closing.Go(func() {
			h.requests.Wait()
			h.lake.Close()
		})
	}
	s.current = nil
}

func (s *servedLake) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retire()
	s.closing.Wait()
}

// lostCatalog gives an authorized client the reason why there is none.
type lostCatalog struct{ cause error }

func (l lostCatalog) At(context.Context, string, bool) (rest.View, error) { return nil, l.cause }
