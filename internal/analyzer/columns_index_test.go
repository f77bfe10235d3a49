package analyzer

import (
	"fmt"
	"testing"

	"github.com/lakepact/lakepact/contract"
)

func TestTheFinderAgreesWithASearchAtEveryWidth(t *testing.T) {
	finder := newColumnFinder()
	for _, width := range []int{0, narrow, narrow + 1, 3 * narrow} {
		var c contract.Contract
		for i := range width { // Some names repeat, and the first counts.
			c.Columns = append(c.Columns, contract.Column{Name: fmt.Sprint("c", i%50), Doc: fmt.Sprint(width, " ", i)})
		}
		for _, name := range []string{"c0", "c49", "C0", "absent"} {
			want, _ := c.Column(name)
			if got := finder.declared(c, name); got.Doc != want.Doc {
				t.Errorf("%s of %d columns: got %q, want %q", name, width, got.Doc, want.Doc)
			}
		}
	}
}

func TestTheFinderTellsAListFromItsBeginning(t *testing.T) {
	var whole contract.Contract
	for i := range 2 * narrow {
		whole.Columns = append(whole.Columns, contract.Column{Name: fmt.Sprint("c", i)})
	}
	finder, last := newColumnFinder(), whole.Columns[2*narrow-1].Name
	if got := finder.declared(whole, last); got.Name != last {
		t.Errorf("the list has %q", got.Name)
	}
	if got := finder.declared(contract.Contract{Columns: whole.Columns[:narrow+1]}, last); got.Name != "" {
		t.Errorf("its beginning has %q", got.Name)
	}
}
