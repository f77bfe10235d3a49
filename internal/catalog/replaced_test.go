package catalog

import (
	"net/url"
	"os"
	"testing"

	"github.com/lakepact/lakepact/internal/catalog/store"
)

func TestCatalogKnowsWhenItIsReplaced(t *testing.T) {
	l := newLake(t)
	l.another()
	if must(l.Replaced(ctx)) {
		t.Fatal("a catalog that was only opened twice counts as replaced")
	}
	if IsPostgres(l.options.Location) {
		schema := must(url.Parse(l.options.Location)).Query().Get("search_path")
		l.ok(l.db.Read(ctx, func(conn *store.Conn) error { conn.Exec("DROP SCHEMA " + schema + " CASCADE"); return nil }))
	} else {
		l.ok(os.RemoveAll(l.options.Location))
	}
	if !must(l.Replaced(ctx)) {
		t.Error("a deleted catalog does not count as replaced")
	}
	anew := l.another()
	if !must(l.Replaced(ctx)) || must(anew.Replaced(ctx)) {
		t.Errorf("after it was made anew: the old one replaced = %v, the new one = %v", must(l.Replaced(ctx)), must(anew.Replaced(ctx)))
	}
}

func TestCatalogThatCannotAnswerIsNotReplaced(t *testing.T) {
	other := newLake(t).another()
	_ = other.Close()
	if replaced, err := other.Replaced(ctx); replaced || err == nil {
		t.Errorf("got %v, %v; want false and an error", replaced, err)
	}
}
