package rest_test

import (
	"slices"
	"testing"

	"github.com/lakepact/lakepact/internal/catalog"
)

func TestARenamedTableKnowsTheFilesThatItLoaded(t *testing.T) {
	s := newServer(t)
	s.expect(200, "POST", tables, creation("orders", ""))
	base, loaded := s.recorded("shop.orders"), []catalog.Import{{Name: "a.csv", Path: "1", Content: "2"}}
	must(s.Catalog.Commit(s.ctx, catalog.Change{Writes: []catalog.Write{{Table: base.Name, Kind: catalog.Append, State: base.State, Base: base, Imported: loaded}}}))
	s.expect(204, "POST", "/tables/rename", `{"source": {"namespace": ["shop"], "name": "orders"}, "destination": {"namespace": ["shop"], "name": "sales"}}`)
	if files, _, err := must(s.Catalog.At(s.ctx, "main")).Imports(s.ctx, "shop.sales"); err != nil || !slices.Equal(files, loaded) {
		t.Errorf("got %v, %v", files, err)
	}
}
