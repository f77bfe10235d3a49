package run

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/quarantine"
	"github.com/lakepact/lakepact/internal/run/engine"
)

// A relation is a table that a step can read.
type relation struct {
	engine.Table
	// identity is the same only for the same rows.
	identity string
	// version is the table in the catalog, and ref is where it was found, if not on the run's branch.
	version *catalog.Table
	ref     string

	// The rest belongs to unmaterialized models. Eager ones run even if no reader asks.
	eager  bool
	from   *inputs
	loaded loadedFiles
}

// inputs is all that one step reads.
type inputs struct {
	step *graph.Step
	// read has an entry for each of the step's Reads, and referenced one for each target of a References.
	read, referenced []*relation
}

func (s *session) stored(ctx context.Context, version *catalog.Table) *relation {
	open := sync.OnceValues(func() (*icetable.Table, error) { return s.Warehouse.Load(ctx, version.Metadata) })
	return &relation{Table: engine.Table{Name: version.Name, Open: open}, identity: version.Content, version: version}
}

// held is a table that no commit names. It ends with the session, so no other has its identity.
func (s *session) held(name string, table *icetable.Table, standIns engine.StandIns) *relation {
	open := func() (*icetable.Table, error) { return table, nil }
	return &relation{Table: engine.Table{Name: name, Open: open, StandIns: standIns}, identity: s.id}
}

// gather finds a task's inputs. Past is what it sees if it reads itself.
func (s *session) gather(ctx context.Context, t *task, past *relation) (*inputs, error) {
	in := &inputs{step: t.step}
	var contracts []*contract.Contract
	if t.file != nil {
		contracts = append(contracts, t.file.Contract)
	} else {
		contracts = append(contracts, &t.step.Contract)
		for _, read := range t.step.Reads {
			found, err := s.input(ctx, t, read, past)
			if err != nil {
				return nil, err
			}
			in.read, contracts = append(in.read, found), append(contracts, read.Projection)
		}
	}
	for _, table := range referencedTables(contracts...) {
		if table == t.table {
			continue
		}
		found, err := s.table(ctx, table)
		if err != nil {
			return nil, err
		}
		in.referenced = append(in.referenced, found)
	}
	return in, nil
}

func (s *session) input(ctx context.Context, t *task, read graph.Read, past *relation) (*relation, error) {
	switch {
	case read.Input != nil && read.Input.Connector:
		return nil, fmt.Errorf("its input %s comes through a connector, which Lakepact cannot read; import the rows as a table", read.Input.Argument)
	case read.Input != nil && read.Input.Ref.Text != "":
		return s.tableAt(ctx, read.Table, read.Input.Ref.Text)
	case read.Table == t.table && past != nil:
		return past, nil
	default:
		return s.table(ctx, read.Table)
	}
}

// table finds a table as this run sees it.
func (s *session) table(ctx context.Context, name string) (*relation, error) {
	if maker := s.byTable[name]; maker != nil {
		<-maker.decided
		if maker.output == nil {
			return nil, errBlocked
		}
		if name == maker.table {
			return maker.output, nil
		}
		if held := s.heldQuarantine(maker); held != nil {
			return held, nil
		}
	}
	version, err := s.version(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case version != nil:
		return s.stored(ctx, version), nil
	case s.Target == nil:
		return nil, fmt.Errorf("it reads %s, and there is no catalog; import that table, or add it to the project's files", name)
	case slices.ContainsFunc(s.Plan.Steps, func(step *graph.Step) bool {
		return step.Table == name || step.Quarantine != "" && step.Table+quarantine.Suffix == name
	}):
		return nil, fmt.Errorf("it reads %s, which is not on %s yet; add that model to --select", name, s.Target.Ref)
	default:
		return nil, fmt.Errorf("it reads %s, which is not on %s; import that table, or add it to the project's files", name, s.Target.Ref)
	}
}

func (s *session) tableAt(ctx context.Context, name, ref string) (*relation, error) {
	if s.Catalog == nil {
		return nil, fmt.Errorf("it reads %s at %s, and there is no catalog", name, ref)
	}
	resolve, _ := s.refs.LoadOrStore(ref, sync.OnceValues(func() (*catalog.Snapshot, error) { return s.Catalog.At(ctx, ref) }))
	snapshot, err := resolve.(func() (*catalog.Snapshot, error))()
	if err != nil {
		return nil, err
	}
	version, err := snapshot.Table(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case version == nil:
		return nil, fmt.Errorf("it reads %s at %s, where there is no such table", name, ref)
	case version.Draft:
		return nil, fmt.Errorf("it reads %s at %s, where that table is a draft of an unpublished run; name a ref that has it published", name, ref)
	}
	found := s.stored(ctx, version)
	found.ref = ref
	return found, nil
}

func referencedTables(contracts ...*contract.Contract) []string {
	var tables []string
	eachReference(contracts, func(reference contract.ColumnRef) { tables = append(tables, reference.Table) })
	slices.Sort(tables)
	return slices.Compact(tables)
}

func eachReference(contracts []*contract.Contract, visit func(contract.ColumnRef)) {
	for _, c := range contracts {
		if c == nil {
			continue
		}
		for _, target := range pipeline.Referenced(c.Columns) {
			visit(target)
		}
	}
}

// open makes every input readable, running the unmaterialized ones side by side.
func (in *inputs) open() error {
	var opening errgroup.Group
	for _, each := range slices.Concat(in.read, in.referenced) {
		opening.Go(func() error {
			return recovering(func() error {
				_, err := each.Open()
				return err
			})
		})
	}
	return opening.Wait()
}

// fingerprint digests the parts and the identity of each input.
func (in *inputs) fingerprint(parts ...string) string {
	for _, each := range slices.Concat(in.read, in.referenced) {
		parts = append(parts, each.Name, each.identity)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}

// reads lists the stored versions behind the inputs, through any
// unmaterialized models, and what is needed of each.
func (in *inputs) reads(own *contract.Contract) []catalog.Read {
	var reads []catalog.Read
	seen := map[*inputs]bool{}
	var visit func(*inputs, *contract.Contract)
	visit = func(in *inputs, own *contract.Contract) {
		seen[in] = true
		for i, each := range in.read {
			reads = append(reads, each.needs(in.step.Reads[i])...)
		}
		for _, each := range in.referenced {
			eachReference([]*contract.Contract{own}, func(reference contract.ColumnRef) {
				if reference.Table == each.Name {
					reads = append(reads, each.needs(graph.Read{Used: []string{reference.Column}})...)
				}
			})
		}
		for _, each := range slices.Concat(in.read, in.referenced) {
			if each.from != nil && !seen[each.from] {
				visit(each.from, &each.from.step.Contract)
			}
		}
	}
	visit(in, own)
	return reads
}

func (r *relation) needs(read graph.Read) []catalog.Read {
	switch {
	case r.from != nil:
		return nil
	case r.version == nil: // The model's own past, before its first version.
		return []catalog.Read{{Table: r.Name}}
	}
	used := read.Used
	if read.UsesAll && read.Projection == nil {
		used = r.version.Contract.Names()
	}
	var needs []catalog.Read
	if read.Projection != nil {
		needs = append(needs, r.version.Projected(*read.Projection))
		used = slices.DeleteFunc(slices.Clone(used), func(name string) bool {
			_, projected := read.Projection.Column(name)
			return projected
		})
	}
	needs = append(needs, r.version.Used(used...))
	for i := range needs {
		needs[i].Ref = r.ref
	}
	return needs
}

// version finds a stored table as the session sees it, or gives nil.
func (s *session) version(ctx context.Context, name string) (*catalog.Table, error) {
	switch {
	case s.branch != nil:
		return s.branch.Table(ctx, name)
	case s.Target != nil:
		return s.Target.Table(ctx, name)
	}
	return nil, nil
}

// base gives the version that a table's next is built on, or nil.
func (s *session) base(ctx context.Context, table string) (*catalog.Table, error) {
	if s.branch != nil {
		return s.branch.Base(ctx, table)
	}
	version, err := s.version(ctx, table)
	if version != nil && version.Draft {
		return nil, fmt.Errorf("its table at %s is a draft of an unpublished run; preview at a ref that has it published", s.Target.Ref)
	}
	return version, err
}
