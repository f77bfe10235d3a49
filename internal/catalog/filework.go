package catalog

import (
	"context"
	"errors"
	"io/fs"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/ledger"
)

// fileWork is the ledger's Rewriter. It remembers its results, so that planning
// again after losing a race repeats only the work on tables that moved.
type fileWork struct {
	*session
	plan      *ledger.Plan
	rewritten map[[3]string]ledger.Data
	valid     map[string]bool
	// references holds, by metadata file, the References that wait until the tables they name are planned.
	references map[string]*contract.Contract
	// made maps each new metadata file to the two whose files it shares.
	made    map[string][2]string
	release func()
}

func (c *Catalog) fileWork(ctx context.Context) *fileWork {
	return &fileWork{
		session: c.session(ctx, nil), rewritten: map[[3]string]ledger.Data{}, valid: map[string]bool{},
		references: map[string]*contract.Contract{}, made: map[string][2]string{},
	}
}

// close removes the files that were made but not used: all of them, unless the plan may have been stored.
func (f *fileWork) close(stored bool) {
	if f.release == nil {
		return
	}
	defer f.release()
	if stored && f.plan != nil {
		for _, v := range f.plan.Versions {
			delete(f.made, v.Metadata)
		}
	}
	for metadata, shared := range f.made {
		f.discard(metadata, shared)
	}
}

// discard reports no failure, since gc takes what it leaves.
func (f *fileWork) discard(metadata string, shared [2]string) {
	seen := map[string]bool{}
	var fresh []string
	for _, path := range []string{shared[0], shared[1], metadata} {
		fresh = nil
		err := f.catalog.files.Walk(f.ctx, f.catalog.warehouse.Root+"/"+path, func(location string, _ int64) bool {
			if seen[location] {
				return false
			}
			seen[location], fresh = true, append(fresh, location)
			return true
		})
		if err != nil {
			return
		}
	}
	_ = f.catalog.files.Remove(f.ctx, fresh)
}

func (f *fileWork) Replay(base, source, target *ledger.Version) (ledger.Data, error) {
	return f.rewrite(Files.Replay, base, source, target)
}

func (f *fileWork) Undo(before, after, head *ledger.Version) (ledger.Data, error) {
	return f.rewrite(Files.Undo, before, after, head)
}

// CarryCompaction validates nothing, since the rows are head's.
func (f *fileWork) CarryCompaction(base, compacted, head *ledger.Version) (ledger.Data, error) {
	key := [3]string{"compacted from " + base.Metadata, compacted.Metadata, head.Metadata}
	if data, ok := f.rewritten[key]; ok {
		return data, nil
	}
	a, b, c := f.table(base), f.table(compacted), f.table(head)
	if err := f.begin(); err != nil {
		return ledger.Data{}, err
	}
	state, err := f.catalog.files.CarryCompaction(f.ctx, a, b, c)
	if errors.Is(err, fs.ErrNotExist) { // gc need not keep a base that no replay reads
		return ledger.Data{}, err
	}
	if err != nil {
		return ledger.Data{}, f.failUnlessRefusal(err)
	}
	data := f.data(state)
	f.made[data.Metadata], f.rewritten[key] = [2]string{compacted.Metadata, head.Metadata}, data
	return data, nil
}

type rewriting func(Files, context.Context, *Table, *Table, *Table) (State, error)

func (f *fileWork) rewrite(how rewriting, old, change, head *ledger.Version) (ledger.Data, error) {
	key := [3]string{"", change.Metadata, head.Metadata}
	if old != nil {
		key[0] = old.Metadata
	}
	if data, ok := f.rewritten[key]; ok {
		return data, nil
	}
	a, b, c := f.table(old), f.table(change), f.table(head)
	if err := f.begin(); err != nil {
		return ledger.Data{}, err
	}
	state, err := how(f.catalog.files, f.ctx, a, b, c)
	if err != nil {
		return ledger.Data{}, f.failUnlessRefusal(err)
	}
	data := f.data(state)
	f.made[data.Metadata] = [2]string{change.Metadata, head.Metadata}
	own, references := partsToValidate(head.Table, state.Contract, b.Contract, c.Contract)
	if own != nil {
		if err := f.validate(&Table{State: state, Name: head.Table}, own); err != nil {
			return ledger.Data{}, f.failUnlessRefusal(err)
		}
	}
	f.rewritten[key], f.references[data.Metadata] = data, references
	return data, nil
}

// begin holds off garbage collection, from the first file that is written.
func (f *fileWork) begin() (err error) {
	if f.catalog.files == nil {
		f.Fail(errNoFiles)
	}
	if f.Err() == nil && f.release == nil {
		f.release, err = f.catalog.Hold(f.ctx)
		f.Fail(err)
	}
	return f.Err()
}

// failUnlessRefusal makes a fault end the operation, so that it is not taken for a conflict and settled.
func (f *fileWork) failUnlessRefusal(err error) error {
	if _, refused := errors.AsType[*Refusal](err); !refused {
		f.Fail(err)
	}
	return err
}

func (f *fileWork) validate(t *Table, part *contract.Contract) error {
	if f.catalog.files == nil {
		f.Fail(errNoFiles)
	}
	if f.Err() != nil {
		return f.Err()
	}
	return f.catalog.files.Validate(f.ctx, Validation{Table: t, Part: part, Lookup: func(name string) (*Table, error) {
		if name == t.Name {
			return t, nil
		}
		return f.table(f.plan.After(name)), f.Err()
	}})
}

// validateReferences checks the References that are new to some rows of a joined table.
func (f *fileWork) validateReferences() error {
	refusal := &Refusal{Rule: Invalid}
	for _, name := range f.plan.Moved() {
		if v := f.plan.Moves[name]; v.Exists() && f.references[v.Metadata] != nil {
			f.holds(v, f.references[v.Metadata], refusal)
		}
	}
	if len(refusal.Tables) == 0 {
		return nil
	}
	refusal.Problem = "one side's rows break the other side's contract of " + ledger.List(refusal.Tables)
	refusal.Advice = "add the values that those rows name to the referenced table, and try again"
	return refusal
}

// validateMoves checks the unvalidated versions that the plan brings in, and returns their tables.
func (f *fileWork) validateMoves() ([]string, error) {
	var validated []string
	refusal := &Refusal{Rule: Invalid}
	for _, name := range f.plan.Moved() {
		v := f.plan.Moves[name]
		if !v.Exists() || !v.Unvalidated {
			continue
		}
		if f.valid[v.Metadata] || f.holds(v, nil, refusal) {
			f.valid[v.Metadata] = true
			validated = append(validated, name)
		}
	}
	if len(refusal.Tables) > 0 {
		refusal.Problem = "rows written from outside break the contract of " + ledger.List(refusal.Tables)
		return nil, refusal
	}
	return validated, nil
}

// holds reports whether a version's rows keep its contract, or a part of that. If not, it adds the table to the refusal.
func (f *fileWork) holds(v *ledger.Version, part *contract.Contract, refusal *Refusal) bool {
	err := f.failUnlessRefusal(f.validate(f.table(v), part))
	if err != nil {
		refusal.Tables = append(refusal.Tables, v.Table)
		refusal.Details = append(refusal.Details, v.Table+": "+err.Error())
	}
	return err == nil
}
