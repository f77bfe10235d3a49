package ledger

import (
	"fmt"
	"testing"
)

func fileOf(batch set) []Import {
	return []Import{{Path: fmt.Sprint("file ", batch), Content: fmt.Sprint(batch), Once: true}}
}

// recordedFiles gives the writes whose files the source counts as loaded.
func (w *world) recordedFiles(branch int) (batches set) {
	for _, v := range Writes(w.memory, w.Table(w.heads[branch], "source")) {
		for _, file := range v.Imported {
			batches |= set(index(file.Content))
		}
	}
	return batches
}

func TestTwoSidesCannotBothLoadAFileThatIsWantedOnce(t *testing.T) {
	file, once := Import{Path: "a", Content: "1"}, Import{Path: "a", Content: "1", Once: true}
	for _, c := range []struct {
		first, second Import
		replayed      bool
	}{
		{file, file, true},
		{once, Import{Path: "b", Content: "2", Once: true}, true},
		{once, file, false},
		{file, once, false},
		{once, Import{Path: "b", Content: "1"}, false},
		{once, Import{Path: "a", Content: "2"}, false},
	} {
		w := newWorld()
		base := w.Table(w.heads[0], "source")
		var err error
		for _, file := range []Import{c.first, c.second} {
			data := w.store(data{rows: w.dataOf(base).rows | only(len(w.data))})
			p := NewPlan(w.memory, w.heads[0])
			err = p.Write([]Write{{Version: Version{Table: "source", Kind: Append, Base: base.ID, Data: data, Imported: []Import{file}}}}, w.memory)
			w.heads[0] = w.save(p)
		}
		if (err == nil) != c.replayed {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}
