package catalog

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog/ledger"
)

// Verified is what Verify looked at, and what it found wrong.
type Verified struct {
	Refs     int      `json:"refs"`
	Commits  int      `json:"commits"`
	Versions int      `json:"versions"`
	Files    int      `json:"files"`
	Problems []string `json:"problems"`
}

// Verify checks the database, the rules at every ref, that each file of each
// unexpired commit is there with its recorded size, and that no table at a ref
// misleads other engines. It changes nothing.
func (c *Catalog) Verify(ctx context.Context) (*Verified, error) {
	if c.files == nil {
		return nil, errNoFiles
	}
	var versions map[string]*ledger.Version
	var refsOf map[string][]Ref
	found, err := fetch(ctx, c, func(s *session) (*Verified, error) {
		found := &Verified{Problems: append([]string{}, s.Damage()...)}
		s.audit(found)
		versions, refsOf = map[string]*ledger.Version{}, s.refsOfVersions()
		seen := map[string]bool{}
		for _, id := range s.Query("SELECT id FROM commits WHERE NOT expired").Texts() {
			found.Commits++
			s.eachVersion(s.Commit(id), seen, func(v *ledger.Version) {
				if v.Exists() {
					s.contract(v.Schema)
					versions[v.ID] = v
				}
			})
		}
		return found, nil
	})
	if err != nil {
		return nil, err
	}
	found.Versions = len(versions)
	if err := c.verifyFiles(ctx, versions, found); err != nil {
		return nil, err
	}
	return found, c.verifyForEngines(ctx, versions, refsOf, found)
}

// refsOfVersions returns, by a version's id, the tags and users' branches that hold it.
func (s *session) refsOfVersions() map[string][]Ref {
	refsOf := map[string][]Ref{}
	for _, ref := range s.refs() {
		if head := s.Commit(ref.Commit); !head.Expired && !strings.HasPrefix(ref.Name, runPrefix) {
			s.eachVersion(head, map[string]bool{}, func(v *ledger.Version) { refsOf[v.ID] = append(refsOf[v.ID], ref) })
		}
	}
	return refsOf
}

// verifyForEngines leaves out the versions that no ref holds, since no write could correct them.
func (c *Catalog) verifyForEngines(ctx context.Context, versions map[string]*ledger.Version, refsOf map[string][]Ref, found *Verified) error {
	problems := map[string]bool{}
	for id, v := range versions {
		if len(refsOf[id]) == 0 {
			continue
		}
		faults, _ := c.files.Faults(ctx, c.warehouse.Root+"/"+v.Metadata) // what cannot be read is listed already
		for _, ref := range refsOf[id] {
			advice := fmt.Sprintf("the table's next import, or %s of its model, mends that", command("run", "--no-cache"))
			if ref.Kind == Tag {
				advice = "a tag cannot change, so give other engines a branch on which the table is written again"
			}
			for _, fault := range faults {
				problems[fmt.Sprintf("%s on %s: %s; %s", v.Table, ref.Name, fault, advice)] = true
			}
		}
	}
	found.Problems = append(found.Problems, sortedKeys(problems)...)
	return ctx.Err()
}

func (s *session) audit(found *Verified) {
	audited := map[string]bool{}
	for _, ref := range s.refs() {
		found.Refs++
		head := s.Commit(ref.Commit)
		var faults []string
		if !audited[head.ID] {
			audited[head.ID] = true
			faults = ledger.Audit(s, head, s.names(head, true))
		}
		if head.Forked && (ref.Kind == Tag || ref.Protected || ref.Name == Main) {
			faults = append(faults, "its history holds drafts")
		}
		// The ref may have moved on and its old head expired since it was listed.
		if current, _ := s.ref(ref.Name); head.Expired && current.Commit == head.ID {
			faults = append(faults, "its commit has expired")
		}
		for _, fault := range faults {
			found.Problems = append(found.Problems, fmt.Sprintf("%s %s: %s", ref.Kind, ref.Name, fault))
		}
	}
}

func (c *Catalog) verifyFiles(ctx context.Context, versions map[string]*ledger.Version, found *Verified) error {
	sizes := map[string]int64{}
	if err := c.files.List(ctx, func(file StoredFile) { sizes[file.Location] = file.Size }); err != nil {
		return err
	}
	sound, problems := map[string]bool{}, map[string]bool{}
	for _, v := range versions {
		files, faults := c.checkFiles(ctx, v, sizes, sound)
		if len(faults) == 0 {
			maps.Copy(sound, files)
			continue
		}
		// Garbage collection may have taken the version since it was listed.
		expired, err := fetch(ctx, c, func(s *session) (bool, error) { return s.Version(v.ID).Expired, ctx.Err() })
		if err != nil {
			return err
		}
		for _, fault := range faults {
			if !expired {
				problems[v.Table+": "+fault] = true
			}
		}
	}
	found.Files = len(sound)
	found.Problems = append(found.Problems, sortedKeys(problems)...)
	return nil
}

// checkFiles returns those of a version's files that are not yet known to be sound, and their faults.
func (c *Catalog) checkFiles(ctx context.Context, v *ledger.Version, sizes map[string]int64, sound map[string]bool) (files map[string]bool, faults []string) {
	files = map[string]bool{}
	visit := func(location string, size int64) bool {
		actual, stored := sizes[location]
		switch {
		case sound[location]:
			return false
		case !stored:
			faults = append(faults, location+" is missing")
		case size >= 0 && size != actual:
			faults = append(faults, fmt.Sprintf("%s has %d bytes, not %d", location, actual, size))
		default:
			files[location] = true
		}
		return files[location]
	}
	for _, keys := range v.Scope.Keys {
		visit(c.warehouse.Root+"/"+keys.Path, keys.Size)
	}
	err := c.files.Walk(ctx, c.warehouse.Root+"/"+v.Metadata, visit)
	if err != nil && len(faults) == 0 {
		faults = append(faults, err.Error())
	}
	return files, faults
}
