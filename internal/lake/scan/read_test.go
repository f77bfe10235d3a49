package scan

import (
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
)

func TestColumnsAreReadByFieldID(t *testing.T) {
	w := newWarehouse(t)
	record := contract.Column{Name: "s", Nullable: true, Type: contract.StructOf(column("p", contract.Int32), column("q", contract.Int32))}
	table := w.add(nil, []contract.Column{column("a", contract.Int32), column("b", contract.Int32), column("c", contract.String), record},
		[]row{{"a": 1, "b": 2, "c": "dropped", "s": row{"p": 3, "q": 4}}, {}})

	// Two columns swap names and one widens, one is dropped and added again, and a field is renamed and another dropped.
	m, types := table.Next(), iceberg.PrimitiveTypes
	m.CurrentSchemaID = m.AddSchema(iceberg.NewSchema(0,
		iceberg.NestedField{ID: 2, Name: "a", Type: types.Int64}, iceberg.NestedField{ID: 1, Name: "b", Type: types.Int32},
		iceberg.NestedField{ID: 7, Name: "c", Type: types.String},
		iceberg.NestedField{ID: 4, Name: "s", Type: &iceberg.StructType{FieldList: []iceberg.NestedField{{ID: 6, Name: "p", Type: types.Int32}}}}))
	altered := must(w.Save(w.ctx, table, m))
	const want = `{"a":2,"b":1,"c":null,"s":{"p":4}}{"a":null,"b":null,"c":null,"s":null}`
	if got := asJSON(must(Read(w.ctx, altered, nil, Filter{}))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := asJSON(must(Read(w.ctx, altered, []string{"b"}, Filter{SQL: "a = 2 AND s.p = 4"}))); got != `{"b":1}` {
		t.Errorf("a filter gives %s", got)
	}
	if _, err := Read(w.ctx, altered, []string{"B"}, Filter{}); err == nil || !strings.Contains(err.Error(), `no column "B"`) {
		t.Errorf("got %v", err)
	}
}

func TestNamesThatDifferOnlyInCaseAreNumbered(t *testing.T) {
	for names, want := range map[string]string{"a b": "a b", "a A a": "a A_1 a_2", "a A a_1": "a A_2 a_1", "é É": "é É"} {
		var columns []contract.Column
		for name := range strings.FieldsSeq(names) {
			columns = append(columns, column(name, contract.Int32))
		}
		if got := strings.Join(sqlNames(columns), " "); got != want {
			t.Errorf("%s are named %s, want %s", names, got, want)
		}
	}
}
