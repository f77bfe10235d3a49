package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/catalog/store"
	"github.com/lakepact/lakepact/internal/catalog/tree"
	"github.com/lakepact/lakepact/internal/colname"
)

// Sizes of random ids, in bytes.
const (
	commitIDSize  = 16
	versionIDSize = 12
	runIDSize     = 6
)

// session is one operation's view of the store. It is the ledger's Records and
// the tree's Nodes, and reads each record once.
type session struct {
	*store.Conn
	ctx     context.Context
	catalog *Catalog

	commits   map[string]*Commit
	versions  map[string]*ledger.Version
	peers     map[string][]ledger.Pin
	contracts map[string]contract.Contract
	tables    map[[2]string]string
	// unsaved holds the contracts of planned versions, encoded.
	unsaved map[string]string
}

func (c *Catalog) session(ctx context.Context, conn *store.Conn) *session {
	s := &session{ctx: ctx, catalog: c, unsaved: map[string]string{}}
	s.restart(conn)
	return s
}

// restart forgets what was read, since a failed attempt may have left empty records.
func (s *session) restart(conn *store.Conn) {
	s.Conn = conn
	s.commits, s.versions, s.peers = map[string]*Commit{}, map[string]*ledger.Version{}, map[string][]ledger.Pin{}
	s.contracts, s.tables = map[string]contract.Contract{}, map[[2]string]string{}
}

func (c *Catalog) read(ctx context.Context, work func(*session) error) error {
	return c.db.Read(ctx, func(conn *store.Conn) error { return work(c.session(ctx, conn)) })
}

func (c *Catalog) write(ctx context.Context, work func(*session) error) error {
	return c.db.Write(ctx, func(conn *store.Conn) error { return work(c.session(ctx, conn)) })
}

// fetch is read for work that has a result.
func fetch[T any](ctx context.Context, c *Catalog, work func(*session) (T, error)) (T, error) {
	var result, none T
	err := c.read(ctx, func(s *session) (err error) {
		result, err = work(s)
		return err
	})
	if err != nil {
		return none, err
	}
	return result, nil
}

func (s *session) damaged(format string, args ...any) error {
	return fmt.Errorf("the catalog %s is damaged: %s; restore it from a backup", s.catalog.Location(), fmt.Sprintf(format, args...))
}

func (s *session) encode(record any) string {
	body, err := json.Marshal(record)
	s.Fail(err)
	return string(body)
}

func (s *session) decode(what, id string, body []byte, record any) {
	if body == nil {
		s.Fail(s.damaged("%s %s is missing", what, id))
	} else if err := json.Unmarshal(body, record); err != nil {
		s.Fail(s.damaged("%s %s cannot be read (%v)", what, id, err))
	}
}

func (s *session) Commit(id string) *Commit {
	c := s.commits[id]
	if c == nil {
		c = &Commit{ID: id}
		var body []byte
		s.Query("SELECT body, expired FROM commits WHERE id = ?", id).One(&body, &c.Expired)
		s.decode("commit", id, body, c)
		s.commits[id] = c
	}
	return c
}

func (s *session) Version(id string) *ledger.Version {
	v := s.versions[id]
	if v == nil && id != "" {
		v = &ledger.Version{ID: id}
		var body []byte
		s.Query("SELECT body, unvalidated, expired FROM versions WHERE id = ?", id).One(&body, &v.Unvalidated, &v.Expired)
		s.decode("table version", id, body, v)
		s.versions[id] = v
	}
	return v
}

func (s *session) Peers(id string) []ledger.Pin {
	pins, ok := s.peers[id]
	if !ok && id != "" {
		var body []byte
		s.Query("SELECT body FROM peers WHERE id = ?", id).One(&body)
		s.decode("set of peers", id, body, &pins)
		s.peers[id] = pins
	}
	return pins
}

func (s *session) contract(id string) contract.Contract {
	c, ok := s.contracts[id]
	if !ok {
		var body []byte
		if text, planned := s.unsaved[id]; planned {
			body = []byte(text)
		} else {
			s.Query("SELECT body FROM contracts WHERE id = ?", id).One(&body)
		}
		c = s.decodeContract(id, body)
		colname.NameTheNameless(c.Columns)
		s.contracts[id] = c
	}
	return c
}

func (s *session) Node(address string) ([]byte, error) {
	body, ok := s.catalog.nodes.Get(address)
	if !ok && s.Query("SELECT body FROM nodes WHERE id = ?", address).One(&body) {
		s.catalog.nodes.Add(address, body)
	}
	return body, s.Err()
}

func (s *session) PutNode(address string, body []byte) error {
	s.Exec("INSERT INTO nodes VALUES (?, ?) ON CONFLICT DO NOTHING", address, body)
	s.catalog.nodes.Add(address, body)
	return s.Err()
}

func (s *session) failInTree(err error) {
	if errors.Is(err, tree.ErrCorrupt) {
		err = s.damaged("%v", err)
	}
	s.Fail(err)
}

func (s *session) Table(c *Commit, name string) *ledger.Version {
	key := [2]string{c.Root, name}
	id, ok := s.tables[key]
	if !ok {
		var err error
		id, err = tree.Get(s, c.Root, name)
		s.failInTree(err)
		s.tables[key] = id
	}
	return s.Version(versionID(id))
}

// A tombstone's entry in the table map is its id after this mark, so that
// listing tables reads no versions.
const tombstoneMark = "-"

func entryOf(v *ledger.Version) string {
	switch {
	case v == nil:
		return ""
	case v.Exists():
		return v.ID
	}
	return tombstoneMark + v.ID
}

func isTombstone(entry string) bool { return entry != "" && entry[:1] == tombstoneMark }

func versionID(entry string) string {
	if isTombstone(entry) {
		return entry[1:]
	}
	return entry
}

// names returns the sorted tables of a commit, with or without the dropped ones.
func (s *session) names(c *Commit, dropped bool) []string {
	names := []string{}
	s.failInTree(tree.Walk(s, c.Root, nil, func(e tree.Entry) {
		if dropped || !isTombstone(e.Value) {
			names = append(names, e.Key)
			s.tables[[2]string{c.Root, e.Key}] = e.Value
		}
	}))
	slices.Sort(names)
	return names
}

func (s *session) Changed(a, b *Commit) []string {
	differences, err := tree.Diff(s, a.Root, b.Root)
	s.failInTree(err)
	names := make([]string, len(differences))
	for i, d := range differences {
		names[i] = d.Key
		s.tables[[2]string{a.Root, d.Key}], s.tables[[2]string{b.Root, d.Key}] = d.From, d.To
	}
	return names
}

func (s *session) ReadersOf(table string) []string {
	return s.Query("SELECT reader FROM readers WHERE input = ? ORDER BY reader", table).Texts()
}

func (s *session) Unmet(needs []Need, v *ledger.Version) (problems []string) {
	if len(needs) == 0 {
		return nil
	}
	for _, m := range ledger.Unmet(needs, s.table(v).promise()) {
		problems = append(problems, m.String())
	}
	return problems
}

func (*session) NewID() string { return store.NewID(versionIDSize) }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
