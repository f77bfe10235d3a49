package catalog

import (
	"errors"
	"slices"
	"testing"

	"github.com/lakepact/lakepact/contract"
)

// diverged has main and side each append to one table with a key.
func diverged(t *testing.T) *lake {
	l := newLake(t)
	l.load(Main, "log", Append, "0")
	l.branch("side", Main)
	for _, branch := range []string{Main, "side"} {
		w := must(l.newWrite("log", Append, l.table(branch, "log"), branch))
		w.Contract.Columns[0].Constraints = []contract.Constraint{{Kind: contract.Unique}}
		must(l.commit(branch, w))
	}
	return l
}

func TestReplayKeepsBothSidesAgainAndAgain(t *testing.T) {
	l := diverged(t)
	merge := Merge{Source: "side", Into: Main}
	l.refused(errorOf(l.Merge(ctx, merge)), Conflict, "t.log", "--replay", "--prefer")
	merge.Replay, merge.DryRun = true, true
	files := len(l.files.files)
	must(l.Merge(ctx, merge))
	if len(l.files.files) != files {
		t.Error("a dry run left files behind")
	}
	l.holds(Main, "log", "0", "main")

	must(l.Collect(ctx, Collection{})) // The fork point is long gone, but for what a replay needs.
	merge.DryRun = false
	must(l.Merge(ctx, merge))
	l.load("side", "log", Append, "side2")
	must(l.Merge(ctx, merge))
	l.holds(Main, "log", "0", "main", "side", "side2")
	if back := must(l.Merge(ctx, Merge{Source: Main, Into: "side"})); !back.FastForward {
		t.Errorf("merging back was %+v", back)
	}
}

func TestReplayChecksKeysAndIsNotSettledByAFault(t *testing.T) {
	l := diverged(t)
	l.files.invalid = Incompatible("a key repeats")
	l.refused(errorOf(l.Merge(ctx, Merge{Source: "side", Into: Main, Replay: true})), Conflict, "a key repeats")

	outage := errors.New("the disk is full")
	l.files.before = func(string) error { return outage }
	if _, err := l.Merge(ctx, Merge{Source: "side", Into: Main, Replay: true, Prefer: "source"}); !errors.Is(err, outage) {
		t.Fatal(err)
	}
	l.holds(Main, "log", "0", "main")
}

func TestRulesAreCheckedOnTheHeadThatIsSwapped(t *testing.T) {
	l := diverged(t)
	other := l.another()
	l.files.before = func(string) error {
		l.files.before = nil
		other.load(Main, "log", Replace, "meanwhile")
		return nil
	}
	l.refused(errorOf(l.Merge(ctx, Merge{Source: "side", Into: Main, Replay: true})), Conflict, "replaced all its rows")
	l.holds(Main, "log", "meanwhile")
}

func TestPreferTakesARunWhole(t *testing.T) {
	l := newLake(t)
	l.load(Main, "source", Replace, "1")
	l.pipeline(Main, "old")
	l.branch("side", Main)
	l.pipeline("side", "side")
	l.load(Main, "parent", Replace, "main")
	if outcome := must(l.Merge(ctx, Merge{Source: "side", Into: Main, Prefer: "target"})); !slices.Equal(outcome.Carried, []string{"t.child"}) {
		t.Errorf("the merge was %+v", outcome)
	}
	l.holds(Main, "child", "old")
	l.refused(errorOf(l.Revert(ctx, Revert{Branch: Main, Tables: []string{"t.child"}, To: "side"})), NeverAhead)
	l.sound()
}

func TestPreferDoesNotReplayHalfARun(t *testing.T) {
	l := newLake(t)
	l.branch("side", Main)
	l.load(Main, "left", Replace, "main")
	l.load(Main, "right", Append, "main")
	r := l.begin("side", "")
	l.step(r, "left", Append, "side")
	l.step(r, "right", Append, "side")
	must(r.Publish(ctx, false))
	if outcome := must(l.Merge(ctx, Merge{Source: "side", Into: Main, Replay: true, Prefer: "target"})); len(outcome.Replayed) > 0 {
		t.Errorf("the merge was %+v", outcome)
	}
	l.holds(Main, "right", "main")
}

func TestSeveralMergeBasesCountOnlyWhereTheyAgree(t *testing.T) {
	l := diverged(t)
	l.load(Main, "other", Replace, "1")
	l.branch("copy", Main)
	must(l.Merge(ctx, Merge{Source: "side", Into: Main, Prefer: "target"}))
	must(l.Merge(ctx, Merge{Source: "copy", Into: "side", Prefer: "target"}))
	l.refused(errorOf(l.Merge(ctx, Merge{Source: "side", Into: Main, Replay: true})), Conflict, "no one common version")
	must(l.Merge(ctx, Merge{Source: "side", Into: Main, Prefer: "source"}))
	l.holds(Main, "log", "0", "side")
}

func TestMergeValidatesOutsideWrites(t *testing.T) {
	l := newLake(t)
	l.branch("side", Main)
	w := must(l.newWrite("a", Append, nil, "1"))
	w.Unvalidated = true
	change := Change{Branch: "side", Outside: true, Writes: []Write{w}}
	must(l.Commit(ctx, change))
	l.refused(errorOf(l.Commit(ctx, change)), Conflict)
	l.load("side", "a", Append, "2")

	l.files.invalid = Incompatible("n is null")
	l.refused(errorOf(l.Merge(ctx, Merge{Source: "side", Into: Main})), Invalid, "t.a: n is null")
	l.files.invalid = nil
	must(l.Merge(ctx, Merge{Source: "side", Into: Main}))
	if l.table(Main, "a").Unvalidated {
		t.Error("the table is still unvalidated")
	}
}

func TestRevertOneCommit(t *testing.T) {
	l := newLake(t)
	l.load(Main, "source", Replace, "1")
	bad := l.load(Main, "source", Append, "bad")
	l.pipeline(Main, "1")
	l.refused(errorOf(l.Revert(ctx, Revert{Branch: Main, Commit: bad})), NeverAhead, "t.parent", "--cascade")

	l.load(Main, "source", Append, "later")
	must(l.Revert(ctx, Revert{Branch: Main, Commit: bad}))
	l.holds(Main, "source", "1", "later")
	l.refused(errorOf(l.Revert(ctx, Revert{Branch: Main, Commit: bad})), Conflict)
	if status := must(l.at(Main).Status(ctx)); !status[0].Stale || !status[1].Stale || status[2].Stale {
		t.Errorf("the status is %+v", status)
	}
	l.branch("side", Main)
	l.refused(errorOf(l.Revert(ctx, Revert{Branch: Main, Commit: l.load("side", "b", Replace, "1")})), Invalid, "not in the history")
	l.sound()
}
