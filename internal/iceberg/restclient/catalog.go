package restclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/ident"
)

// refreshEvery is how old the answers may get while someone asks for Version.
const refreshEvery = 30 * time.Second

// Catalog remembers what a REST catalog answered. It is safe for concurrent use.
type Catalog struct {
	location string
	client   *client
	// life outlasts any one caller, so that a slow answer is there for the next.
	life context.Context
	end  context.CancelFunc
	// slots bounds the requests under way, and broken ends the queue for them once one has failed.
	slots  chan struct{}
	broken atomic.Pointer[error]

	branches memo[string, *branch]
	lists    memo[key, []string]
	tables   memo[key, *Table]

	changes    atomic.Int64
	refreshed  atomic.Int64
	refreshing atomic.Bool
}

type key struct{ ref, name string }

// Is reports whether a catalog's location is a REST catalog's.
func Is(location string) bool {
	return strings.HasPrefix(location, "http://") || strings.HasPrefix(location, "https://")
}

// Open makes no request. chosen means that the user named the catalog, and not only a project.
func Open(location string, chosen bool) (*Catalog, error) {
	origin, err := url.Parse(strings.ReplaceAll(location, refPlaceholder, icemeta.MainBranch))
	if err != nil || origin.Host == "" || origin.User != nil || strings.Contains(strings.SplitN(location, "/", 4)[2], refPlaceholder) {
		return nil, errors.New("a REST catalog is https://HOST/PATH, with ?warehouse=NAME if it needs one, and no password; tokens go in " + hostTokensVariable)
	}
	c := &Catalog{location: location, slots: make(chan struct{}, parallelism)}
	if c.client, err = newClient(origin, chosen); err != nil {
		return nil, err
	}
	c.life, c.end = context.WithCancel(context.Background())
	c.branches.changes, c.lists.changes, c.tables.changes = &c.changes, &c.changes, &c.changes
	c.branches.fetch, c.lists.fetch, c.tables.fetch = c.fetchBranch, c.fetchList, c.fetchTable
	c.refreshed.Store(time.Now().UnixNano())
	return c, nil
}

// Close ends the requests under way.
func (c *Catalog) Close() {
	c.end()
	c.client.transport.CloseIdleConnections()
}

func (c *Catalog) fetchBranch(ref string, last *branch) (*branch, error) {
	if last != nil {
		return last, nil
	}
	b, err := c.client.connect(c.life, c.location, ref)
	if err != nil {
		return nil, err
	}
	return b, nil
}

// request runs one call on a ref's branch, when a slot is free.
func request[V any](c *Catalog, ref string, call func(*branch) (V, error)) (value V, _ error) {
	b, err := c.branches.get(c.life, ref)
	if err != nil {
		return value, err
	}
	c.slots <- struct{}{}
	defer func() { <-c.slots }()
	if err := c.broken.Load(); err != nil {
		return value, *err
	}
	value, err = call(b)
	if errors.Is(err, errSilent) || errors.Is(err, errBusy) {
		c.broken.Store(&err)
	}
	return value, err
}

func (c *Catalog) fetchList(k key, _ []string) ([]string, error) {
	return request(c, k.ref, func(b *branch) ([]string, error) { return b.list(c.life, k.name) })
}

// fetchTable matches a name in any case, as SQL does.
func (c *Catalog) fetchTable(k key, last *Table) (*Table, error) {
	load := func(name string) (*Table, error) {
		return request(c, k.ref, func(b *branch) (*Table, error) { return b.table(c.life, name, last) })
	}
	if last != nil {
		return load(last.Name)
	}
	if t, err := load(k.name); t != nil || err != nil {
		return t, err
	}
	namespace, _, _ := strings.Cut(k.name, ".")
	namespace, err := c.spelling(key{k.ref, ""}, namespace)
	if err != nil {
		return nil, err
	}
	name, err := c.spelling(key{k.ref, namespace}, k.name)
	if err != nil || name == k.name {
		return nil, err
	}
	return load(name)
}

// spelling returns the name as a listing has it. Listing may be forbidden where loading
// is not, but a catalog that is busy or silent has not said that there is no such name.
func (c *Catalog) spelling(listing key, name string) (string, error) {
	listed, err := c.lists.get(c.life, listing)
	if errors.Is(err, errBusy) || errors.Is(err, errSilent) {
		return "", err
	}
	if i := slices.IndexFunc(listed, func(known string) bool { return ident.Same(known, name) }); i >= 0 && !slices.Contains(listed, name) {
		return listed[i], nil
	}
	return name, nil
}

// Tables returns each named table, or nil and why if it could not be loaded, or
// nil and no error if there is none. Once ctx ends, the rest are ErrPending.
// An empty ref is the one that the catalog's URL names, or else its default.
func (c *Catalog) Tables(ctx context.Context, ref string, names []string) ([]*Table, []error) {
	for _, name := range names {
		c.tables.start(key{ref, name})
	}
	tables, failures := make([]*Table, len(names)), make([]error, len(names))
	for i, name := range names {
		tables[i], failures[i] = c.tables.get(ctx, key{ref, name})
		if failures[i] != nil {
			tables[i], failures[i] = nil, fmt.Errorf("cannot load %s at %s from the catalog %s: %w", name, cmp.Or(ref, "the default ref"), root(c.client.origin), failures[i])
		}
	}
	return tables, failures
}

// LacksRef reports whether a ref looks mistyped: the catalog has no branches of
// its own, tables were loaded at it, and none has a branch or tag of that name.
func (c *Catalog) LacksRef(ref string) (lacks bool) {
	c.tables.mu.Lock()
	defer c.tables.mu.Unlock()
	for k, a := range c.tables.answers {
		if k.ref == ref && a.value != nil {
			if a.value.hasRef {
				return false
			}
			lacks = true
		}
	}
	return lacks
}

// ServedRef returns which of the catalog's own refs a ref has led to, or "" if it has not said.
func (c *Catalog) ServedRef(ref string) string {
	c.branches.mu.Lock()
	defer c.branches.mu.Unlock()
	if a := c.branches.answers[ref]; a != nil && a.value != nil {
		return a.value.served
	}
	return ""
}

// Names lists the tables for suggestions, as far as the catalog does so before ctx ends.
func (c *Catalog) Names(ctx context.Context, ref string) (names []string) {
	namespaces, _ := c.lists.get(ctx, key{ref, ""})
	for _, namespace := range namespaces {
		c.lists.start(key{ref, namespace})
	}
	for _, namespace := range namespaces {
		listed, _ := c.lists.get(ctx, key{ref, namespace})
		names = append(names, listed...)
	}
	slices.Sort(names)
	return names
}

// Version changes whenever asking again would give another answer. It never
// waits: answers that have grown old are fetched again in the background.
func (c *Catalog) Version() int64 {
	if time.Since(time.Unix(0, c.refreshed.Load())) > refreshEvery && c.refreshing.CompareAndSwap(false, true) {
		go func() {
			defer c.refreshing.Store(false)
			c.refresh()
		}()
	}
	return c.changes.Load()
}

func (c *Catalog) refresh() {
	c.broken.Store(nil)
	c.branches.refresh()
	c.lists.refresh()
	c.tables.refresh()
	c.refreshed.Store(time.Now().UnixNano())
}
