package catalog

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/ledger"
)

func TestARunPublishesAllAtOnce(t *testing.T) {
	l := newLake(t)
	start := l.load(Main, "source", Replace, "1")
	r := l.begin(Main, "")
	l.step(r, "parent", Replace, "1", "source")
	l.step(r, "child", Replace, "1", "parent")
	l.ok(r.Record(ctx, "parent", map[string]int{"rows": 1}))
	l.holds(Main, "parent")
	l.refused(errorOf(l.CreateRef(ctx, Tag, "early", r.Branch)), PublishedOnly)

	outcome := must(r.Publish(ctx, false))
	head, record := l.at(Main).Commit, must(l.Run(ctx, r.ID[:6]))
	if !slices.Equal(head.Parents, []string{start}) || head.Forked || l.table(Main, "child").Draft {
		t.Errorf("the commit is %+v", head)
	}
	if record.Status != Published || record.Commit != outcome.Commit || string(record.Steps[0]) != `{"rows":1}` {
		t.Errorf("the run is %+v", record)
	}
	if readers := must(l.at(Main).Readers(ctx, "t.parent")); len(readers) != 1 || readers[0].Table != "t.child" || len(readers[0].Needs) != 1 {
		t.Errorf("the readers are %+v", readers)
	}
	if branches := must(l.Refs(ctx, Branch)); len(branches) != 1 {
		t.Errorf("the branches are %v", branches)
	}
	r.Close()
	if must(l.Collect(ctx, Collection{Keep: time.Hour})).Commits != 0 {
		t.Error("gc expired a commit of a run that has just ended")
	}
	if empty := must(l.begin(Main, "").Publish(ctx, false)); empty.Commit != head.ID {
		t.Error("a run that wrote nothing made a commit")
	}
}

func TestAResumedAppendAppendsOnce(t *testing.T) {
	l := newLake(t)
	first := l.begin(Main, "")
	draft := l.step(first, "log", Append, "1")
	l.refused(errorOf(l.Resumable(ctx, "p", Main)), Conflict, "still going")
	first.Close() // as when its process dies

	second := l.begin(Main, must(l.another().Resumable(ctx, "p", Main)))
	l.refused(errorOf(first.Publish(ctx, false)), Conflict, "no longer running")
	l.refused(errorOf(l.BeginRun(ctx, RunSpec{Target: l.at(Main), Project: "p", Resume: first.ID})), Conflict, "taken it over")
	l.ok(second.Fail(ctx, errors.New("before any step")))

	third := l.begin(Main, second.ID)
	if adopted := l.step(third, "log", Append, "1"); adopted.Metadata != draft.Metadata || adopted.Content != draft.Content {
		t.Error("the finished step was not adopted")
	}
	must(third.Publish(ctx, false))
	l.holds(Main, "log", "1")
	l.refused(errorOf(l.Resumable(ctx, "p", Main)), Invalid, "did not fail")
	if branches := must(l.Refs(ctx, Branch)); len(branches) != 1 {
		t.Errorf("the branches are %v", branches)
	}
}

func TestADraftIsNotAdoptedOverNewerRows(t *testing.T) {
	l := newLake(t)
	failed := l.begin(Main, "")
	l.step(failed, "log", Append, "1")
	l.ok(failed.Fail(ctx, context.Canceled))
	l.load(Main, "log", Append, "2")
	r := l.begin(Main, failed.ID)
	l.step(r, "log", Append, "1")
	must(r.Publish(ctx, false))
	l.holds(Main, "log", "1", "2")
}

func TestPublishingOverAMovedTarget(t *testing.T) {
	l := newLake(t)
	l.load(Main, "log", Append, "0")
	appending, replacing, selfReading := l.begin(Main, ""), l.begin(Main, ""), l.begin(Main, "")
	l.step(appending, "log", Append, "a")
	l.step(replacing, "log", Replace, "b")
	l.step(selfReading, "log", Append, "c", "log")
	l.load(Main, "log", Append, "1")

	l.refused(errorOf(replacing.Publish(ctx, false)), Conflict, "t.log", "--resume")
	l.refused(errorOf(selfReading.Publish(ctx, false)), Conflict, "its own earlier rows")
	must(appending.Publish(ctx, false))
	l.holds(Main, "log", "0", "1", "a")
	l.sound()
}

func TestAForkMergesOnlyOnceItsDraftsAreGone(t *testing.T) {
	l := newLake(t)
	l.load(Main, "source", Replace, "1")
	failed := l.begin(Main, "")
	l.step(failed, "parent", Replace, "half", "source")
	l.branch("fork", failed.Branch)

	onFork := l.begin("fork", "")
	l.step(onFork, "child", Replace, "half", "parent")
	must(onFork.Publish(ctx, false))
	outside := Change{Branch: "fork", Outside: true, Writes: []Write{must(l.newWrite("guess", Replace, nil, "1"))}}
	must(l.Commit(ctx, outside))
	merge := Merge{Source: "fork", Into: Main, Prefer: "source", AllowStale: true, AllowBreaking: true}
	l.refused(errorOf(l.Merge(ctx, merge)), PublishedOnly, "t.child, t.guess and t.parent", "run --resume")
	l.refused(errorOf(l.Protect(ctx, "fork", true)), PublishedOnly)

	l.pipeline("fork", "whole")
	must(l.Revert(ctx, Revert{Branch: "fork", Tables: []string{"t.guess"}, To: Main}))
	if outcome := must(l.Merge(ctx, merge)); !outcome.Squashed || l.at(Main).Commit.Forked {
		t.Errorf("the merge was %+v", outcome)
	}
	l.holds(Main, "child", "whole")
	l.sound()
}

func TestReadersKeepWorking(t *testing.T) {
	l := newLake(t)
	l.load(Main, "source", Replace, "1")
	l.pipeline(Main, "1")
	reshape := func(c contract.Contract) *Run {
		r := l.begin(Main, "")
		w := must(l.newWrite("parent", Replace, l.table(Main, "parent"), "2"))
		w.Contract = c
		must(r.Commit(ctx, w))
		return r
	}
	wider := columns("n", "more")
	wider.Columns[0].Type = contract.Of(contract.Int64)
	must(reshape(wider).Publish(ctx, false))

	renaming := reshape(columns("m"))
	l.refused(errorOf(renaming.Publish(ctx, false)), ReadersKeepWorking, `t.child reads t.parent: column "n" is missing`, "--allow-breaking")
	must(renaming.Publish(ctx, true))
	if child := must(l.at(Main).Status(ctx))[0]; !child.Stale || len(child.Broken) != 1 {
		t.Errorf("the status is %+v", child)
	}
	if outcome := must(l.commit(Main, Write{Table: "t.parent", Kind: Drop, Base: l.table(Main, "parent")})); len(outcome.Warnings) != 1 {
		t.Errorf("dropping an input warns of %v", outcome.Warnings)
	}
}

func TestAProjectionNeedsOnlyWhatItsInputPromised(t *testing.T) {
	nullable := columns("full", "filtered")
	nullable.Columns[0].Nullable, nullable.Columns[1].Nullable = true, true
	source := &Table{State: State{Contract: nullable, Nulls: map[string]int64{"full": 0, "filtered": 3}}}
	unmet := ledger.Unmet(source.Projected(columns("full", "filtered")).Needs, nullable)
	if len(unmet) != 1 || unmet[0].Column != "full" || unmet[0].Kind != contract.MayBeNull {
		t.Errorf("unmet: %v", unmet)
	}
}
