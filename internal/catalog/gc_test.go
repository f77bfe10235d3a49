package catalog

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestCollectKeepsWhatRefsAndRecentCommitsNeed(t *testing.T) {
	l := newLake(t)
	l.load(Main, "a", Replace, "tagged")
	must(l.CreateRef(ctx, Tag, "tag", Main))
	old := l.load(Main, "a", Replace, "old")
	l.load(Main, "a", Replace, "new")
	failed := l.begin(Main, "")
	l.step(failed, "b", Replace, "half")
	l.ok(failed.Fail(ctx, errors.New("failed")))
	failed.Close()

	for _, sparing := range []Collection{{Keep: time.Hour}, {DryRun: true}} {
		must(l.Collect(ctx, sparing))
		l.holds(old, "a", "old")
		l.holds(failed.Branch, "b", "half")
	}
	if got := must(l.Collect(ctx, Collection{Grace: time.Hour})); got.Files != 0 || len(got.Branches) != 1 {
		t.Errorf("within the grace period: %+v", got)
	}
	if got := must(l.Collect(ctx, Collection{})); got.Files != 4 {
		t.Errorf("collected %+v", got)
	}
	l.holds("tag", "a", "tagged")
	l.holds(Main, "a", "new")
	l.refused(errorOf(l.at(old).Table(ctx, "t.a")), Expired)
	l.sound()
}

func TestCollectSparesWritesUnderWay(t *testing.T) {
	l := newLake(t)
	l.load(Main, "a", Append, "0")
	release := must(l.Hold(ctx))
	defer release()
	w := must(l.newWrite("a", Append, l.table(Main, "a"), "slow"))
	l.load(Main, "a", Append, "quick")
	must(l.another().Collect(ctx, Collection{}))
	must(l.commit(Main, w))
	l.holds(Main, "a", "0", "quick", "slow")
}

func TestCollectKeepsWhatAForkBuildsOn(t *testing.T) {
	l := newLake(t)
	l.load(Main, "a", Append, "0")
	failed := l.begin(Main, "")
	l.step(failed, "a", Append, "half")
	failed.Close()
	l.branch("fork", failed.Branch)
	l.load(Main, "a", Replace, "new")
	must(l.Collect(ctx, Collection{}))
	again := l.begin("fork", "")
	l.step(again, "a", Append, "whole")
	must(again.Publish(ctx, false))
	l.holds("fork", "a", "0", "whole")
}

func TestCollectRacesARevert(t *testing.T) {
	l := newLake(t)
	old := l.load(Main, "a", Replace, "old")
	newer := l.load(Main, "a", Replace, "new")
	other := l.another()
	revertTo := func(commit string) error {
		return errorOf(other.Revert(ctx, Revert{Branch: Main, Tables: []string{"t.a"}, To: commit}))
	}
	// Before the expiry is recorded the revert wins, and its files stay.
	l.files.before = func(string) error { l.files.before = nil; return revertTo(old) }
	must(l.Collect(ctx, Collection{}))
	l.holds(Main, "a", "old")
	// After it, and before any file goes, the revert is refused.
	l.files.before = func(call string) error {
		if call == "remove" {
			l.refused(revertTo(newer), Expired)
			l.refused(errorOf(other.CreateRef(ctx, Branch, "late", newer)), Expired)
			l.refused(errorOf(other.Merge(ctx, Merge{Source: newer, Into: Main})), Expired)
		}
		return nil
	}
	if got := must(l.Collect(ctx, Collection{})); got.Files != 2 {
		t.Errorf("collected %+v", got)
	}
}

func TestAnUnreadableFileStopsCollectionAndFailsVerification(t *testing.T) {
	l := newLake(t)
	old := l.load(Main, "a", Replace, "old")
	l.load(Main, "a", Replace, "new")
	l.load(Main, "b", Replace, "1")
	lost := l.table(Main, "b").Metadata
	l.ok(l.files.Remove(ctx, []string{lost}))
	if _, err := l.Collect(ctx, Collection{}); err == nil || !strings.Contains(err.Error(), "no file was deleted") {
		t.Fatal(err)
	}
	l.holds(old, "a", "old")
	if problems := must(l.Verify(ctx)).Problems; len(problems) != 1 || problems[0] != "t.b: "+lost+" is missing" {
		t.Errorf("the problems are %v", problems)
	}
}

func TestVerifyFindsWhatMisleadsOtherEnginesAtEachRef(t *testing.T) {
	l := newLake(t)
	l.load(Main, "a", Replace, "misleading")
	l.branch("dev", Main)
	must(l.CreateRef(ctx, Tag, "v1", Main))
	l.load(Main, "a", Replace, "sound")
	problems := must(l.Verify(ctx)).Problems
	if len(problems) != 2 || !strings.HasPrefix(problems[0], "t.a on dev: it misleads; the table's next") || !strings.HasPrefix(problems[1], "t.a on v1: it misleads; a tag") {
		t.Errorf("the problems are %q", problems)
	}
}

func TestVerifyFindsABrokenRule(t *testing.T) {
	l := newLake(t)
	r := l.begin(Main, "")
	l.step(r, "a", Replace, "half")
	draft := l.at(r.Branch).Commit.ID
	l.ok(l.write(ctx, func(s *session) error { s.Exec("UPDATE refs SET head = ?", draft); return nil }))
	if problems := must(l.Verify(ctx)).Problems; len(problems) != 1 || problems[0] != "branch main: its history holds drafts" {
		t.Errorf("the problems are %v", problems)
	}
}
