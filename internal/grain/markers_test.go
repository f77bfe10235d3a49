package grain

import (
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

func TestATestOfAMarkerMayPickOneRow(t *testing.T) {
	text, date := contract.Type{Kind: contract.String}, contract.Type{Kind: contract.Date32}
	for _, c := range []struct {
		name    string
		t       contract.Type
		repeats bool
	}{
		{"is_current", text, false},
		{"IsMain", text, false},
		{"ACTIVE_FLAG", text, false},
		{"valid_to", date, false},
		{"EffectiveTo", date, false},
		{"rec_end_date", date, false},
		{"currency", text, true},
		{"issuer", text, true},
		{"ship_to", text, true},
		{"valid_from", date, true},
		{"send_date", date, true},
	} {
		id := NewID()
		one := Table("one", []ID{id}, []Key{{Columns: []ID{id}}}, true)
		versions, ids := Load("versions", facts.Table{
			Columns: []facts.Column{{Name: "id"}, {Name: "version"}, {Name: c.name, Type: c.t}},
			Grain:   facts.Grain{Keys: []facts.Key{{Columns: []string{"id", "version"}}}, Closed: true},
		})
		filled := NewID()
		versions = versions.Computed(filled, ids[2])
		join := func(keeps Keeps, on Condition) *Rows {
			on.Equal = [][2]ID{{id, ids[0]}}
			return Join(one, versions, keeps, on, Cause{What: "this join"})
		}
		if _, repeats := join(0, Condition{}).mayRepeat(id); !repeats {
			t.Errorf("%s keeps the warning back though nothing tests it", c.name)
		}
		for i, rows := range []*Rows{
			join(0, Condition{}).Where(Condition{Tested: ids[2:]}),
			join(Left, Condition{Constant: []ID{filled}}),
		} {
			if _, repeats := rows.mayRepeat(id); repeats != c.repeats || rows.IsUnique(id) {
				t.Errorf("test %d of %s: repeats is %v, and unique is %v", i, c.name, repeats, rows.IsUnique(id))
			}
		}
	}
}
