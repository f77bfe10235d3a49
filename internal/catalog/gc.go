package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/catalog/store"
	"github.com/lakepact/lakepact/internal/catalog/tree"
	"github.com/lakepact/lakepact/internal/diskfull"
)

// Collection says what garbage collection spares.
type Collection struct {
	// Keep is how long a commit stays usable after the last ref has left it.
	Keep time.Duration
	// Grace is the age below which no file is deleted.
	Grace  time.Duration
	DryRun bool
}

// Collected is what garbage collection removed or, in a dry run, would remove.
type Collected struct {
	// Horizon is the time since which every state of every ref is kept.
	Horizon  time.Time `json:"horizon"`
	Commits  int       `json:"expired_commits"`
	Branches []string  `json:"expired_branches"`
	Files    int       `json:"files"`
	Bytes    int64     `json:"bytes"`
}

// clockSlack allows for file times that are coarser than a lease's.
const clockSlack = 2 * time.Second

// collector finds what is live. Each step adds only what the last did not see.
type collector struct {
	Collected
	catalog *Catalog
	leases  map[string]time.Time
	// The live commits, tree nodes, versions and files.
	commits, nodes, versions, files map[string]bool
	// unread lists the metadata of live versions whose files are not yet counted.
	unread []string
	// createdTwice lists the tables that a branch and main each created.
	createdTwice []string
	// unrecorded is set while files are gone whose commits have not expired.
	unrecorded bool
}

// Collect deletes the warehouse's files that no retained commit needs. If
// anything that is retained cannot be read, it deletes nothing.
//
// The order of its steps makes it safe beside writers. Only files listed first
// can go. The writer of one either still holds a lease, which spares it, or has
// committed. Commits are then expired with all writers held off, and no later
// commit can take a version from an expired one.
func (c *Catalog) Collect(ctx context.Context, options Collection) (*Collected, error) {
	if options.Keep < 0 || options.Grace < 0 {
		return nil, errors.New("the periods to keep history and files for cannot be negative")
	}
	if c.files == nil {
		return nil, errNoFiles
	}
	if err := c.claimWarehouse(ctx); err != nil {
		return nil, advise(err, "collect garbage", nil)
	}
	g := &collector{catalog: c, commits: map[string]bool{}, nodes: map[string]bool{}, versions: map[string]bool{}, files: map[string]bool{}}
	garbage, err := g.findGarbage(ctx, options)
	if g.unrecorded {
		return nil, fmt.Errorf("files were deleted to make room, but their commits are not yet marked as expired: %w\n"+
			"help: run gc again with the same --keep once there is room", err)
	}
	if err != nil {
		return nil, fmt.Errorf("no file was deleted: %w", err)
	}
	for _, file := range garbage {
		g.Files, g.Bytes = g.Files+1, g.Bytes+max(file.Size, 0)
	}
	if !options.DryRun {
		err = c.files.Remove(ctx, locationsOf(garbage))
	}
	return &g.Collected, err
}

func locationsOf(files []StoredFile) []string {
	locations := make([]string, len(files))
	for i, file := range files {
		locations[i] = file.Location
	}
	return locations
}

func (g *collector) findGarbage(ctx context.Context, options Collection) (stored []StoredFile, err error) {
	c := g.catalog
	if err := c.files.List(ctx, func(file StoredFile) { stored = append(stored, file) }); err != nil {
		return nil, err
	}
	start := now()
	if g.leases, err = c.db.Leases(ctx); err != nil {
		return nil, err
	}
	g.Horizon = earliest(start.Add(-options.Keep), g.leases)
	oldEnough := earliest(start.Add(-options.Grace), g.leases)
	garbage := func() []StoredFile {
		return slices.DeleteFunc(slices.Clone(stored), func(file StoredFile) bool {
			path, inside := c.warehouse.relative(file.Location)
			return !inside || g.files[path] || file.Modified.After(oldEnough)
		})
	}

	// The first pass changes nothing, so that an unreadable file stops even the expiry.
	err = c.read(ctx, func(s *session) error { g.expire(s, false); return nil })
	if err == nil {
		err = g.readFiles(ctx)
	}
	if err == nil && !options.DryRun {
		err = c.db.WriteAlone(ctx, func(conn *store.Conn) error { g.expire(c.session(ctx, conn), true); return nil })
		if diskfull.Is(err) && c.sharesDiskWithFiles() {
			err = g.expireOnFullDisk(ctx, garbage)
		}
	}
	if err == nil {
		err = g.readFiles(ctx)
	}
	return garbage(), err
}

func earliest(t time.Time, leases map[string]time.Time) time.Time {
	for _, began := range leases {
		began = began.Add(-clockSlack)
		if began.Before(t) {
			t = began.UTC()
		}
	}
	return t
}

// expire finds what is retained and, if record is set, records that the rest is not.
func (g *collector) expire(s *session, record bool) {
	g.Branches, g.Commits = []string{}, 0
	main, _ := s.ref(Main)
	for _, ref := range s.refs() {
		if id, ok := strings.CutPrefix(ref.Name, runPrefix); ok && g.abandoned(s, id) {
			g.Branches = append(g.Branches, ref.Name)
			continue
		}
		if g.retain(s, ref.Commit) && ref.Kind == Branch {
			// However old its fork point is, a branch can still be replayed onto main.
			bases, created := ledger.ReplayBases(s, s.Commit(main.Commit), s.Commit(ref.Commit))
			for _, base := range bases {
				g.retainVersion(base)
			}
			g.createdTwice = append(g.createdTwice, created...)
		}
	}
	for _, id := range s.Query("SELECT DISTINCT old_head FROM moves WHERE moved > ? AND old_head <> ''", g.Horizon.UnixMicro()).Texts() {
		g.retain(s, id)
	}
	if s.format() >= keysFormat {
		g.retainKeys(s)
	}
	commits := slices.DeleteFunc(s.Query("SELECT id FROM commits WHERE NOT expired").Texts(), func(id string) bool { return g.commits[id] })
	g.Commits = len(commits)
	if s.Err() != nil {
		// What was half visited must be visited again if the work is retried.
		g.commits, g.nodes, g.versions = map[string]bool{}, map[string]bool{}, map[string]bool{}
	}
	if !record {
		return
	}
	for _, branch := range g.Branches {
		s.deleteRef(branch, "")
	}
	for _, id := range commits {
		s.Exec("UPDATE commits SET expired = TRUE WHERE id = ?", id)
	}
	for _, id := range s.Query("SELECT id FROM versions WHERE NOT expired").Texts() {
		if !g.versions[id] {
			s.Exec("UPDATE versions SET expired = TRUE WHERE id = ?", id)
		}
	}
}

// abandoned reports whether a run was over before the horizon, and no live run may be resuming it.
func (g *collector) abandoned(s *session, id string) bool {
	_, live := g.leases[id]
	record := s.runRecord(id)
	if live || record.Ended.After(g.Horizon) || s.lastMove(record.Branch) > g.Horizon.UnixMicro() {
		return false
	}
	return record.Status != Resumed || len(g.leases) == 0
}

// retain keeps a commit and its versions, and reports whether that is news.
func (g *collector) retain(s *session, id string) bool {
	if g.commits[id] || s.Commit(id).Expired {
		return false
	}
	g.commits[id] = true
	s.eachVersion(s.Commit(id), g.nodes, func(v *ledger.Version) {
		g.retainVersion(v)
		// A run on a fork builds on the version behind a draft.
		g.retainVersion(ledger.LastPublished(s, v))
	})
	return true
}

func (g *collector) retainVersion(v *ledger.Version) {
	if v != nil && !g.versions[v.ID] && !v.Expired {
		g.versions[v.ID] = true
		if v.Metadata != "" {
			g.unread = append(g.unread, v.Metadata)
		}
	}
}

// retainKeys keeps the key files that a replay among the retained versions may read, even those of expired ones.
func (g *collector) retainKeys(s *session) {
	byTable := map[string][]*ledger.Version{}
	for _, table := range g.createdTwice {
		byTable[table] = []*ledger.Version{nil}
	}
	for id := range g.versions {
		v := s.Version(id)
		byTable[v.Table] = append(byTable[v.Table], v)
		if v.Draft && v.Base == "" { // Its run's earlier drafts have key files that it is published with.
			byTable[v.Table] = append(byTable[v.Table], nil)
		}
	}
	for _, versions := range byTable {
		for _, file := range ledger.KeyFiles(s, versions) {
			g.files[file.Path] = true
		}
	}
}

// eachVersion visits a commit's versions, apart from those in tree nodes already seen.
func (s *session) eachVersion(c *Commit, seen map[string]bool, visit func(*ledger.Version)) {
	s.failInTree(tree.Walk(s, c.Root, seen, func(e tree.Entry) { visit(s.Version(versionID(e.Value))) }))
}

func (g *collector) readFiles(ctx context.Context) error {
	warehouse := g.catalog.warehouse
	for _, metadata := range g.unread {
		err := g.catalog.files.Walk(ctx, warehouse.Root+"/"+metadata, func(location string, _ int64) bool {
			path, _ := warehouse.relative(location)
			seen := g.files[path]
			g.files[path] = true
			return !seen
		})
		if err != nil {
			return fmt.Errorf("%w; %s lists what is damaged", err, command("verify"))
		}
	}
	g.unread = nil
	return nil
}
