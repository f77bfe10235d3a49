package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// trace makes random operations on the real store. Each run appends one batch to
// "left" and to "right" and replaces "total", so half a run shows in the rows.
type trace struct {
	*lake
	random *rand.Rand
	// forks marks the branches that were made from a run's.
	forks   map[string]bool
	commits []string
	// open holds the runs that have written "left" only, and published the batches of those that finished.
	open      []openRun
	published map[string]bool
	batches   int
	done      map[string]int
}

type openRun struct {
	*Run
	branch, batch string
}

var traceBranches = []string{Main, Main, "a", "b"}

func pick[T any](tr *trace, from ...T) T { return from[tr.random.IntN(len(from))] }

func (tr *trace) newBatch() string { tr.batches++; return strconv.Itoa(tr.batches) }

func (tr *trace) anyRef() string {
	return pick(tr, pick(tr, traceBranches...), pick(tr, tr.commits[max(0, len(tr.commits)-12):]...))
}

func (tr *trace) startRun(branch, resume, batch string) error {
	r := tr.begin(branch, resume)
	tr.open = append(tr.open, openRun{r, branch, batch})
	if must(r.Table(ctx, "t.source")) == nil {
		tr.step(r, "source", Replace, "source")
	}
	tr.step(r, "left", Append, batch, "source")
	tr.commits = append(tr.commits, tr.at(r.Branch).Commit.ID)
	return nil
}

func (tr *trace) endRun(resume bool) error {
	if len(tr.open) == 0 {
		return nil
	}
	r := tr.open[len(tr.open)-1]
	tr.open = tr.open[:len(tr.open)-1]
	defer r.Close()
	if resume {
		tr.ok(r.Fail(ctx, errors.New("failed")))
		return cmp.Or(tr.startRun(r.branch, r.ID, r.batch), tr.endRun(false))
	}
	tr.step(r.Run, "right", Append, r.batch, "source")
	tr.step(r.Run, "total", Replace, r.batch, "left", "right")
	if _, err := r.Publish(ctx, true); err != nil {
		return err
	}
	tr.published[r.batch] = true
	if !slices.Contains(tr.rows(r.branch, "left"), r.batch) {
		tr.t.Fatalf("the published batch %s is not on %s", r.batch, r.branch)
	}
	return nil
}

func (tr *trace) rows(ref, table string) []string {
	return must(tr.files.batches(tr.table(ref, table)))
}

func (tr *trace) merge(into string) error {
	m := Merge{Source: tr.anyRef(), Into: into, Replay: pick(tr, true, true, false), Prefer: pick(tr, "", "", "source", "target"), AllowStale: true, AllowBreaking: true}
	before := tr.at(into).Commit.ID
	outcome, err := tr.Merge(ctx, m)
	if err != nil {
		return err
	}
	for _, name := range outcome.Replayed {
		tr.done["replay"]++
		name = strings.TrimPrefix(name, "t.")
		both := slices.Compact(slices.Sorted(slices.Values(slices.Concat(tr.rows(before, name), tr.rows(m.Source, name)))))
		tr.holds(into, name, both...)
	}
	return nil
}

func (tr *trace) rebranch(branch string) error {
	from := tr.anyRef()
	if branch == Main || from == branch || tr.at(from).Commit.Expired {
		return nil
	}
	must(tr.DeleteRef(ctx, Branch, branch))
	tr.branch(branch, from)
	tr.forks[branch] = tr.at(from).Commit.Forked
	return nil
}

func (tr *trace) operate(op, branch string) error {
	switch op {
	case "import":
		tr.load(branch, "source", pick(tr, Append, Append, Replace), tr.newBatch())
	case "drop":
		if source := tr.table(branch, "source"); source != nil {
			must(tr.commit(branch, Write{Table: source.Name, Kind: Drop, Base: source}))
		}
	case "compact":
		var all []Compaction
		for _, name := range must(tr.at(branch).Tables(ctx)) {
			base := must(tr.at(branch).Table(ctx, name))
			state := base.State
			state.Metadata = tr.files.put("metadata", must(tr.files.dataOf(base)))
			all = append(all, Compaction{base, state})
		}
		return errorOf(tr.Compact(ctx, branch, all, Remarks{}))
	case "start":
		return tr.startRun(branch, "", tr.newBatch())
	case "run":
		return cmp.Or(tr.startRun(branch, "", tr.newBatch()), tr.endRun(false))
	case "finish", "resume":
		return tr.endRun(op == "resume")
	case "branch":
		return tr.rebranch(branch)
	case "merge":
		return tr.merge(branch)
	case "revert":
		table := pick(tr, "t.source", "t.left", "t.right", "t.total")
		return errorOf(tr.Revert(ctx, Revert{Branch: branch, Tables: []string{table}, To: tr.anyRef(), Cascade: pick(tr, true, false), AllowBreaking: true}))
	case "undo":
		return errorOf(tr.Revert(ctx, Revert{Branch: branch, Commit: tr.anyRef(), Cascade: pick(tr, true, false), AllowBreaking: true}))
	case "gc":
		for len(tr.open) > 0 && pick(tr, true, true, false) {
			tr.open[0].Close()
			tr.open = tr.open[1:]
		}
		must(tr.Collect(ctx, Collection{}))
		tr.sound()
	}
	return nil
}

func (tr *trace) judge(branch string) {
	left, right, total := tr.rows(branch, "left"), tr.rows(branch, "right"), tr.rows(branch, "total")
	if all := tr.rows(branch, "source"); len(slices.Compact(slices.Clone(left))) != len(left) || len(slices.Compact(all)) != len(all) {
		tr.t.Fatalf("%s holds a batch twice: %v, %v", branch, left, all)
	}
	if tr.forks[branch] {
		return
	}
	if !slices.Equal(left, right) || len(total) > 0 && !slices.Contains(left, total[0]) {
		tr.t.Fatalf("%s holds half a run: %v, %v, %v", branch, left, right, total)
	}
	if i := slices.IndexFunc(left, func(batch string) bool { return !tr.published[batch] }); i >= 0 {
		tr.t.Fatalf("%s holds the unpublished batch %s", branch, left[i])
	}
}

func TestRandomTraces(t *testing.T) {
	ops := strings.Fields("import import import drop start run run finish resume branch merge merge merge merge revert revert undo compact gc")
	for seed := range must(strconv.Atoi(cmp.Or(os.Getenv("LAKEPACT_TEST_TRACES"), "8"))) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			tr := &trace{lake: newLake(t), random: rand.New(rand.NewPCG(uint64(seed), 0)), forks: map[string]bool{}, published: map[string]bool{}, done: map[string]int{}}
			tr.commits = []string{tr.load(Main, "source", Replace, "0")}
			tr.branch("a", Main)
			tr.branch("b", Main)
			var history []string
			defer func() {
				t.Log(tr.done)
				if t.Failed() {
					t.Log(strings.Join(history, "\n"))
				}
			}()
			for range 120 {
				op, branch := pick(tr, ops...), pick(tr, traceBranches...)
				before := tr.at(branch).Commit.ID
				err := tr.operate(op, branch)
				head := tr.at(branch).Commit.ID
				if _, refused := errors.AsType[*Refusal](err); err != nil && (head != before || !refused && !errors.Is(err, ErrUnknownTable)) {
					t.Fatalf("from %s to %s: %v", before, head, err)
				}
				if head != before {
					tr.done[op]++
					history = append(history, fmt.Sprintf("%s on %s: %s: %s; left %v, right %v, total %v", op, branch, Short(head), tr.at(branch).Commit.Message,
						tr.rows(branch, "left"), tr.rows(branch, "right"), tr.rows(branch, "total")))
					tr.commits = append(tr.commits, head)
				}
				for _, branch := range traceBranches[1:] {
					tr.judge(branch)
				}
			}
			tr.sound()
		})
	}
}
