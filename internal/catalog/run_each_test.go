package catalog

import (
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/writemode"
)

func (l *lake) beginEach() *Run {
	r := must(l.BeginRun(ctx, RunSpec{Target: l.at(Main), Project: "p", Each: &Each{Parameter: "day", Values: "1..3", Count: 3}}))
	l.t.Cleanup(r.Close)
	return r
}

func TestARunWithEachIsStoredAsAnotherProjects(t *testing.T) {
	l := newLake(t)
	r := l.beginEach()
	r.Close()
	stored := must(fetch(ctx, l.Catalog, func(s *session) ([]string, error) { return s.Query("SELECT body FROM runs").Texts(), nil }))
	if strings.Contains(stored[0], `"project":"p"`) || must(l.Run(ctx, r.ID)).Project != "p" || must(l.Resumable(ctx, "p", Main)) != r.ID {
		t.Errorf("the record is %s", stored)
	}
}

func TestCollectKeepsTheKeysOfEarlierValuesWithTheLastDraft(t *testing.T) {
	l := newLake(t)
	r := l.beginEach()
	var keys []string
	for range 3 {
		w := must(l.newWrite("a", Upsert, must(r.Base(ctx, "t.a")), "rows"))
		keys = append(keys, l.files.put("keys", nil))
		path, _ := l.warehouse.relative(keys[len(keys)-1])
		w.Scope.Keys = []writemode.KeyFile{{Path: path}}
		must(r.Commit(ctx, w))
	}
	r.Close()
	l.branch("fork", r.Branch)
	must(l.Collect(ctx, Collection{}))
	for _, file := range keys {
		l.ok(errorOf(l.files.get(file)))
	}
}
