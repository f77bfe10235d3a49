package ledger

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/writemode"
)

// compactedMark follows the number of a version's rows in its Metadata, and leads a name for its files.
const compactedMark = "+"

func (m *memory) otherFiles(v *Version) Data {
	data := v.Data
	data.Metadata += compactedMark + m.NewID()
	return data
}

func (m *memory) CarryCompaction(_, _, head *Version) (Data, error) { return m.otherFiles(head), nil }

func (w *world) compact(branch int) bool {
	return w.move(branch, func(p *Plan) error {
		for _, table := range tableNames {
			if v := p.Before(table); v.Exists() {
				p.Compact(v, w.otherFiles(v))
			}
		}
		return nil
	})
}

// seen is all that a user can see of a world, apart from its history.
type seen struct {
	branches [2][3]data
	failed   bool
	verdict  string
}

func rowsOf(w *world) seen {
	return seen{[2][3]data{w.dataAt(w.heads[0]), w.dataAt(w.heads[1])}, w.run.failed, w.verdict}
}

// compacting lists the branches that each twin of a world compacts.
var compacting = [...][]int{{0}, {1}, {0, 1}}

// diverge tries every sequence on a plain world and on its twins, which compact after each operation that changes them.
func diverge(plain *world, twins [len(compacting)]world, ops []operation, depth int) []string {
	for _, op := range ops {
		a, next, savedA := *plain, twins, *plain.memory
		changed := op.do(&a)
		var saved [len(twins)]memory
		var sequence []string
		for i := range next {
			b := &next[i]
			saved[i] = *b.memory
			if op.do(b) || changed {
				for _, branch := range compacting[i] {
					b.compact(branch)
				}
			}
			if rowsOf(&a) != rowsOf(b) {
				sequence = []string{fmt.Sprint("=> ", rowsOf(&a)), fmt.Sprint("but ", rowsOf(b), " after compacting the branches ", compacting[i])}
			}
		}
		if sequence == nil && changed && depth > 1 {
			sequence = diverge(&a, next, ops, depth-1)
		}
		*plain.memory = savedA
		for i := range next {
			*next[i].memory = saved[i]
		}
		if sequence != nil {
			return append([]string{op.name}, sequence...)
		}
	}
	return nil
}

func TestCompactingChangesTheResultOfNoOtherOperation(t *testing.T) {
	t.Parallel()
	// Reverts count commits, and the commits of a failed run's fork cannot be told from its drafts.
	ops := slices.DeleteFunc(operations(), func(op operation) bool {
		return slices.ContainsFunc([]string{"revert", "undo", "compact", "from the run"}, func(word string) bool { return strings.Contains(op.name, word) })
	})
	if sequence := diverge(newWorld(), [...]world{*newWorld(), *newWorld(), *newWorld()}, ops, 4); sequence != nil {
		t.Fatal(strings.Join(sequence, "\n"))
	}
}

func TestRevertingACommitLooksPastACompaction(t *testing.T) {
	w := newWorld()
	before := w.dataAt(w.heads[0])
	w.load(0, Upsert)
	upserted := w.heads[0]
	w.compact(0)
	if !w.move(0, func(p *Plan) error { return p.Undo(upserted, w.memory) }) || w.dataAt(w.heads[0]) != before {
		t.Errorf("the rows are %v, not %v", w.dataAt(w.heads[0]), before)
	}
}

// equalRows finds the rows of any write, as a search by values does once another write has added the same.
type equalRows struct{ *memory }

func (equalRows) Undo(_, _, head *Version) (Data, error) { return head.Data, nil }

func TestAnAppendThatIsGoneCannotBeTakenOutOfCompactedFiles(t *testing.T) {
	for name, c := range map[string]struct {
		plan   func(w *world, p *Plan, appended *Commit) error
		isHeld bool
	}{
		"reverted":             {func(w *world, p *Plan, appended *Commit) error { return p.Undo(appended, w.memory) }, false},
		"another was reverted": {func(w *world, p *Plan, _ *Commit) error { return p.Undo(w.Commit(p.Head.Parents[0]), w.memory) }, true},
		"lost a conflict":      {func(w *world, p *Plan, _ *Commit) error { return p.Merge(w.heads[1], Source, nil) }, false},
		"won a conflict":       {func(w *world, p *Plan, _ *Commit) error { return p.Merge(w.heads[1], Target, nil) }, true},
	} {
		w := newWorld()
		w.load(1, Append)
		w.load(0, Append)
		appended := w.heads[0]
		w.load(0, Append)
		w.load(0, Append)
		if !w.move(0, func(p *Plan) error { return c.plan(w, p, appended) }) || !w.compact(0) {
			t.Fatalf("%s: a step was refused", name)
		}
		if err := NewPlan(w.memory, w.heads[0]).Undo(appended, equalRows{w.memory}); (err == nil) != c.isHeld {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnUpsertOfNewKeysIsTakenOutOnce(t *testing.T) {
	w := newWorld()
	base := w.Table(w.heads[0], "source")
	write := Write{Version: Version{Table: "source", Kind: Upsert, Base: base.ID, Data: w.store(w.dataOf(base))}}
	write.Scope.ByRow = true
	w.move(0, func(p *Plan) error { return p.Write([]Write{write}, nil) })
	upserted := w.heads[0]
	w.load(0, Append)
	undo := func(p *Plan) error { return p.Undo(upserted, w.memory) }
	if first, second := w.move(0, undo), w.move(0, undo); !first || second {
		t.Errorf("the first revert lands: %v; the second lands: %v", first, second)
	}
}

func TestKeyFilesAreThoseThatSomeVersionsLack(t *testing.T) {
	w := newWorld()
	upsert := func(branch int, name string) *Version {
		base := w.Table(w.heads[branch], "source")
		write := Write{Version: Version{Table: "source", Kind: Upsert, Base: base.ID, Data: w.store(w.dataOf(base))}}
		write.Scope.Keys = []writemode.KeyFile{{Path: name}}
		w.move(branch, func(p *Plan) error { return p.Write([]Write{write}, nil) })
		return w.Table(w.heads[branch], "source")
	}
	upsert(1, "side")
	upsert(0, "first")
	upsert(0, "second")
	third := upsert(0, "third")
	w.move(0, func(p *Plan) error { return p.Merge(w.heads[1], "", w.memory) })
	upsert(0, "fourth")
	head := upsert(0, "fifth")
	for want, versions := range map[string][]*Version{
		"fifth":                                {head},
		"fifth fourth side third":              {third, head},
		"fifth first fourth second side third": {nil, head},
	} {
		var paths []string
		for _, file := range KeyFiles(w.memory, versions) {
			paths = append(paths, file.Path)
		}
		if got := strings.Join(distinct(paths), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
