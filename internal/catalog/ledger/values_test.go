package ledger

import (
	"slices"
	"testing"

	"github.com/lakepact/lakepact/internal/writemode"
)

// draftValue adds one value's rows to the source on the run's branch, on top of the run's own draft if it has one.
func (w *world) draftValue(run string, kind Kind, sameRows bool) *Version {
	base := w.Table(w.run.tip, "source")
	if !isDraft(base) || base.Run != run {
		base = LastPublished(w.memory, base)
	}
	old, batch := w.dataOf(base), only(len(w.data))
	d := data{rows: batch, past: w.dataOf(w.Table(w.run.tip, "source")).past | batch, column: "n"}
	if kind.Incremental() {
		d.rows, d.removed = d.rows|old.rows, old.removed
	}
	p := NewPlan(w.memory, w.run.tip)
	stored := w.store(d)
	if kind == Upsert {
		stored.Scope.Keys = []writemode.KeyFile{{Path: stored.Metadata}}
	}
	v, err := p.Draft(Write{Version{Table: "source", Kind: kind, Base: idOf(base), Data: stored, Run: run, Fingerprint: "step"}, sameRows})
	if err != nil {
		panic(err)
	}
	w.run.tip = w.save(p)
	return v
}

// takeOver begins a run on the branch that adopts all that the failed one did.
func (w *world) takeOver(branch int, failed attempt, run string) bool {
	w.open(branch)
	p := NewPlan(w.memory, w.run.tip)
	if p.TakeOver(failed.start, failed.tip, run) != nil {
		return false
	}
	w.run.tip = w.save(p)
	return true
}

// backfill appends two values to the source, fails and is resumed between them, and then computes the other tables.
func (w *world) backfill(branch int) bool {
	return w.aside(func() bool {
		w.open(branch)
		w.draftValue(w.NewID(), Append, false)
		resuming := w.NewID()
		if !w.takeOver(branch, w.run, resuming) {
			return false
		}
		w.draftValue(resuming, Append, false)
		return w.step(parent, "a", true, nil) && w.finish()
	})
}

func TestADraftStandsForAllValuesSoFar(t *testing.T) {
	type write struct {
		kind     Kind
		sameRows bool
	}
	for _, c := range []struct {
		first, second write
		want          write
	}{
		{write{Append, false}, write{Append, false}, write{Append, false}},
		{write{Append, false}, write{Append, true}, write{Append, false}},
		{write{Append, true}, write{Append, false}, write{Append, false}},
		{write{Append, true}, write{Append, true}, write{Append, true}},
		{write{Replace, false}, write{Append, true}, write{Replace, false}},
		{write{Replace, false}, write{Overwrite, false}, write{Replace, false}},
		{write{Overwrite, false}, write{Append, false}, write{Overwrite, false}},
		{write{Append, false}, write{Overwrite, false}, write{Overwrite, false}},
	} {
		w := newWorld()
		w.open(0)
		base := w.Table(w.run.start, "source")
		w.draftValue("run", c.first.kind, c.first.sameRows)
		v := w.draftValue("run", c.second.kind, c.second.sameRows)
		if got := (write{v.Kind, v.Content == base.Content}); got != c.want || v.Base != base.ID || v.Fingerprint == "step" {
			t.Errorf("%v gives %+v", c, v)
		}
		if slices.Contains(v.Keeps, base.ID) != (c.want.kind == Append) {
			t.Errorf("%v keeps %v", c, v.Keeps)
		}
	}
}

func TestATableThatTheLastValueDoesNotWriteIsPublishedToo(t *testing.T) {
	w := newWorld()
	w.open(0)
	w.draftValue("run", Append, false)
	w.step(parent, "a", false, nil)
	w.draftValue("run", Append, false)
	w.publish()
	if w.run.failed || w.verdict != "" || w.heads[0].Drafts > 0 {
		t.Errorf("%+v %s", w.run, w.verdict)
	}
}

func TestValuesAreNotTakenOverOntoOtherRows(t *testing.T) {
	w := newWorld()
	w.open(0)
	w.draftValue("failed", Append, false)
	w.load(0, Append)
	if w.takeOver(0, w.run, "resuming") {
		t.Error("the append of another writer would be lost")
	}
}

func TestTheKeysOfAllValuesAreListedOnlyWhenTheyAreTakenOverOrPublished(t *testing.T) {
	w := newWorld()
	w.open(0)
	w.draftValue("failed", Upsert, false)
	w.draftValue("failed", Upsert, false)
	w.takeOver(0, w.run, "resuming")
	w.draftValue("resuming", Upsert, false)
	last := w.draftValue("resuming", Upsert, false)
	w.publish()
	if published := w.Table(w.heads[0], "source"); len(last.Scope.Keys) != 1 || len(published.Scope.Keys) != 4 {
		t.Errorf("the last draft has %v, and the published version %v", last.Scope.Keys, published.Scope.Keys)
	}
}
