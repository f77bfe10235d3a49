package ledger

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
)

// world is two actors, each with a branch, and at most one unfinished run.
type world struct {
	*memory
	waived []Rule

	heads [2]*Commit
	// forked is set for a branch that was made from a run's, where drafts belong.
	forked    [2]bool
	run       attempt
	published set
	// imported holds the writes that loaded a file.
	imported set
	verdict  string
}

type attempt struct {
	branch     int
	start, tip *Commit
	failed     bool
}

var branchNames = [2]string{"main", "side"}

func newWorld(waived ...Rule) *world {
	w := &world{memory: &memory{commits: []*Commit{{ID: "0", Depth: 1}}, tables: make([][3]*Version, 1)}, waived: waived}
	w.heads[0] = w.commits[0]
	w.load(0, Replace)
	w.begin(0)
	w.finish()
	w.heads[1] = w.heads[0]
	return w
}

// move carries out a plan on a branch, and has the oracle judge the result.
func (w *world) move(branch int, plan func(*Plan) error, alsoWaived ...Rule) bool {
	p := NewPlan(w.memory, w.heads[branch])
	p.Carrier = w.memory
	if plan(p) != nil || p.Empty() {
		return false
	}
	if refusal, _ := p.Check(slices.Concat(w.waived, alsoWaived)...); refusal != nil {
		return false
	}
	w.notePreferences(p)
	before := w.dataAt(w.heads[branch])
	w.heads[branch] = w.save(p)
	now := w.dataAt(w.heads[branch])
	if !w.forked[branch] {
		w.verdict = judge(now, w.published)
	}
	if w.verdict == "" && p.source != nil && !w.forked[branch] {
		w.verdict = judgeMerge(w.dataAt(p.source), before, now)
	}
	if w.verdict == "" && readable(before) && !readable(now) && !w.forked[branch] {
		w.verdict = drift
	}
	if w.verdict == "" && w.recordedFiles(branch) != (now[src].rows|now[src].removed)&w.imported {
		w.verdict = "the record of loaded files is not that of the rows"
	}
	if len(w.waived) == 0 && w.verdict == "" {
		w.verdict = strings.Join(Audit(w.memory, w.heads[branch], w.present(w.heads[branch])), "; ")
	}
	return true
}

func (w *world) present(c *Commit) []string {
	return slices.DeleteFunc(slices.Clone(tableNames), func(name string) bool { return w.Table(c, name) == nil })
}

func (w *world) load(branch int, kind Kind) bool {
	base := w.Table(w.heads[branch], "source")
	old, batch := w.dataOf(base), only(len(w.data))
	d := data{rows: batch, past: old.past | batch, column: "n"}
	switch kind {
	case Append:
		d.rows |= old.rows
	case Upsert: // in place of the oldest rows
		d.rows |= old.rows & (old.rows - 1)
	case Overwrite: // a delete of the oldest rows
		d.rows = old.rows & (old.rows - 1)
	default:
	}
	if kind.Incremental() {
		d.removed = old.removed | old.rows&^d.rows
	}
	write := Write{Version: Version{Table: "source", Kind: kind, Base: idOf(base), Data: w.store(d)}}
	if kind != Overwrite {
		write.Imported, w.imported = fileOf(batch), w.imported|batch
	}
	write.Scope.Removes = kind == Upsert
	if !w.move(branch, func(p *Plan) error { return p.Write([]Write{write}, w.memory) }, ReadersKeepWorking) {
		w.verdict = "ingestion was blocked"
	}
	return true
}

// step computes a table on the run's branch, or adopts a draft computed from the same rows.
func (w *world) step(table int, column string, full bool, adoptable *Version) bool {
	input, old := w.Table(w.run.tip, tableNames[table-1]), w.Table(w.run.start, tableNames[table])
	if !input.Exists() {
		return false
	}
	in, batch := w.dataOf(input), only(len(w.data))
	d := data{rows: batch, past: w.dataOf(old).past | batch, input: in.rows, column: column, wants: in.column}
	if full {
		d.run = cmp.Or(in.run, batch)
	}
	v := Version{
		Table: tableNames[table], Kind: Replace, Base: idOf(LastPublished(w.memory, old)),
		Reads: []Read{{Table: input.Table, Version: input.ID, Needs: []Need{{Column: contract.Column{Name: in.column}}}}},
	}
	if adoptable != nil && Alike(w.memory, w.Version(adoptable.Base), w.Version(v.Base)) && w.dataOf(adoptable).input == in.rows {
		d, v.Content = w.dataOf(adoptable), adoptable.Content
		d.past |= w.dataOf(old).past
	}
	v.Data = w.store(d)
	p := NewPlan(w.memory, w.run.tip)
	if _, err := p.Draft(Write{Version: v}); err != nil {
		return false
	}
	w.run.tip = w.save(p)
	return true
}

func (w *world) open(branch int) {
	w.run = attempt{branch: branch, start: w.heads[branch], tip: w.heads[branch]}
}

func (w *world) begin(branch int) bool {
	w.open(branch)
	return w.step(parent, "a", true, nil)
}

func (w *world) publish() bool {
	run, before := w.run, w.published
	for _, name := range w.Changed(run.start, run.tip) {
		w.published |= w.dataOf(w.Table(run.tip, name)).rows
	}
	if w.move(run.branch, func(p *Plan) error { return p.Publish(run.start, run.tip, w.memory) }) {
		w.run = attempt{}
	} else {
		w.run.failed, w.published = true, before
	}
	return true
}

func (w *world) finish() bool { return w.step(child, "b", true, nil) && w.publish() }

// aside makes a whole run while another may be unfinished.
func (w *world) aside(run func() bool) bool {
	unfinished := w.run
	ran := run() && w.run.tip == nil
	w.run = unfinished
	return ran
}

type operation struct {
	name string
	// do reports whether it changed anything.
	do func(*world) bool
}

func operations() []operation {
	all := []operation{
		{"finish the run", func(w *world) bool { return w.run.tip != nil && !w.run.failed && w.finish() }},
		{"fail the run and resume it", func(w *world) bool {
			if w.run.tip == nil {
				return false
			}
			draft := w.Table(w.run.tip, "parent")
			w.open(w.run.branch)
			return w.step(parent, "a", true, draft) && w.finish()
		}},
		{"branch side from main", func(w *world) bool {
			changed := w.heads[1] != w.heads[0]
			w.heads[1], w.forked[1] = w.heads[0], false
			return changed
		}},
		{"branch side from the run", func(w *world) bool {
			changed := w.run.tip != nil && w.heads[1] != w.run.tip
			w.heads[1], w.forked[1] = w.run.tip, true
			return changed
		}},
	}
	for branch, name := range branchNames {
		for _, op := range slices.Concat(writes(branch), merges(branch), reverts(branch)) {
			all = append(all, operation{op.name + " on " + name, op.do})
		}
	}
	return all
}

func writes(branch int) []operation {
	return []operation{
		{"append to source", func(w *world) bool { return w.load(branch, Append) }},
		{"replace source", func(w *world) bool { return w.load(branch, Replace) }},
		{"upsert into source", func(w *world) bool { return w.load(branch, Upsert) }},
		{"delete from source", func(w *world) bool { return w.load(branch, Overwrite) }},
		{"compact", func(w *world) bool { return w.compact(branch) }},
		{"start a run", func(w *world) bool { return w.run.tip == nil && w.begin(branch) }},
		{"run", func(w *world) bool { return w.aside(func() bool { return w.begin(branch) && w.finish() }) }},
		{"backfill source", func(w *world) bool { return w.backfill(branch) }},
		{"run only parent, renaming its column", func(w *world) bool {
			return w.aside(func() bool { w.open(branch); return w.step(parent, "renamed", false, nil) && w.publish() })
		}},
	}
}

func merges(branch int) (all []operation) {
	for _, flag := range []string{"", "source", "target", "replay"} {
		all = append(all, operation{"merge " + flag, func(w *world) bool {
			return w.move(branch, func(p *Plan) error {
				prefer, files := Side(flag), Rewriter(nil)
				if flag == "replay" {
					prefer, files = "", w.memory
				}
				err := p.Merge(w.heads[1-branch], prefer, files)
				if flag != "" && len(p.Preferred)+len(p.Replayed) == 0 {
					return errNoBase // The flag changed nothing, so the plain merge covers this.
				}
				return err
			})
		}})
	}
	return all
}

func reverts(branch int) []operation {
	previous := func(w *world) *Commit { return w.Commit(w.heads[branch].Parents[0]) }
	all := []operation{{"undo the commit before last", func(w *world) bool {
		return len(previous(w).Parents) > 0 && w.move(branch, func(p *Plan) error { return p.Undo(previous(w), w.memory) })
	}}}
	targets := []func(*world) *Commit{previous, func(w *world) *Commit { return w.heads[1-branch] }}
	for i, to := range targets {
		for _, table := range tableNames {
			name := fmt.Sprintf("revert %s to %s", table, []string{"~1", "the other branch"}[i])
			all = append(all, operation{name, func(w *world) bool {
				revert := func(p *Plan) error { p.Revert([]string{table}, to(w)); return nil }
				return w.move(branch, revert) || w.move(branch, func(p *Plan) error { _ = revert(p); p.Cascade(to(w)); return nil })
			}})
		}
	}
	return all
}

// explore tries every sequence of up to depth operations, and returns the first
// that ends in a verdict it is looking for.
func explore(w *world, ops []operation, depth int, wanted func(verdict string) bool, states *int) (sequence []string) {
	for _, op := range ops {
		if depth == 0 {
			break
		}
		next, saved := *w, *w.memory
		if op.do(&next) {
			*states++
			if next.verdict == "" {
				sequence = explore(&next, ops, depth-1, wanted, states)
			} else if wanted(next.verdict) {
				sequence = []string{"=> " + next.verdict}
			}
		}
		*w.memory = saved
		if sequence != nil {
			return append([]string{op.name}, sequence...)
		}
	}
	return nil
}

func TestNoSequenceLeavesABranchInconsistent(t *testing.T) {
	t.Parallel()
	depth, err := strconv.Atoi(cmp.Or(os.Getenv("LAKEPACT_TEST_DEPTH"), "4"))
	if err != nil {
		t.Fatal(err)
	}
	var states int
	if sequence := explore(newWorld(), operations(), depth, func(string) bool { return true }, &states); sequence != nil {
		t.Fatal(strings.Join(sequence, "\n"))
	}
	t.Logf("%d sequences of up to %d operations", states, depth)
}

func TestEachRuleIsNeeded(t *testing.T) {
	for rule, fault := range map[Rule]string{PublishedOnly: unpublishedRows, NeverAhead: halfARun, NoNewMismatch: mismatch, ReadersKeepWorking: drift} {
		var sequence []string
		for depth := 1; depth <= 4 && sequence == nil; depth++ {
			sequence = explore(newWorld(rule), operations(), depth, func(verdict string) bool { return verdict == fault }, new(int))
		}
		if sequence == nil {
			t.Errorf("without %s, no sequence ends in %q", rule, fault)
		}
		t.Logf("without %s: %s", rule, strings.Join(sequence, "; "))
	}
}
