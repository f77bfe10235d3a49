package contract

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func randomColumn(dice *rand.Rand) Column {
	c := Column{Name: "n", Type: Of(Int64), Nullable: dice.IntN(2) == 0}
	low := int64(dice.IntN(5))
	if dice.IntN(3) > 0 {
		c.Constraints = append(c.Constraints, Constraint{Kind: Range, Min: new(Int(low)), Max: new(Int(low + int64(dice.IntN(4))))})
	}
	if len(c.Constraints) == 0 || dice.IntN(3) == 0 {
		c.Constraints = append(c.Constraints, Constraint{Kind: Enum, Values: []Value{Int(low), Int(int64(dice.IntN(8)))}})
	}
	return c
}

func admits(c Column, n int64) bool {
	return !slices.ContainsFunc(c.Constraints, func(k Constraint) bool { return len(k.Outside(c.Type, []Value{Int(n)})) > 0 })
}

func TestSubtypingIsInclusionOfValues(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		have, want := randomColumn(dice), randomColumn(dice)
		included := want.Nullable || !have.Nullable
		for n := range int64(10) {
			included = included && (!admits(have, n) || admits(want, n))
		}
		if mismatches := have.Satisfies(want); included != (len(mismatches) == 0) {
			t.Fatalf("%+v against %+v gives %v, but inclusion is %v", have, want, mismatches, included)
		}
	}
}

func TestSatisfiesTakesASubsetAndOnlyWidens(t *testing.T) {
	have := Contract{Columns: []Column{field("a", Of(Int32)), field("b", Of(Int64)), field("c", ListOf(Column{Type: Of(String), Nullable: true}))}}
	want := Contract{Columns: []Column{field("a", Of(Int64)), field("b", Of(Int32)), field("c", ListOf(field("", Of(String)))), field("A", Of(Any))}}
	const expected = `[column "b" is Int64, not Int32 column "c" may be null in element column "A" is missing]`
	if got := fmt.Sprint(Satisfies(have, want)); got != expected {
		t.Errorf("got %s", got)
	}
}

func TestDiffClassesChanges(t *testing.T) {
	enum := func(values ...Value) []Constraint { return []Constraint{{Kind: Enum, Values: values}} }
	before := Contract{Columns: []Column{
		field("widened", Of(Int32)), field("retyped", Of(Int64)), field("gone", Of(Bool)), field("loosened", Of(Bool)),
		{Name: "fewer", Type: Of(Int64), Constraints: enum(Int(1), Int(2))}, {Name: "more", Type: Of(Int64), Constraints: enum(Int(1))},
	}}
	after := Contract{Columns: []Column{
		field("widened", Of(Int64)), field("retyped", Of(Float64)), {Name: "loosened", Type: Of(Bool), Nullable: true}, field("new", Of(Bool)),
		{Name: "fewer", Type: Of(Int64), Constraints: enum(Int(1))}, {Name: "more", Type: Of(Int64), Constraints: enum(Int(1), Int(2))},
	}}
	got := map[string]bool{}
	for _, change := range Diff(before, after) {
		got[change.Column] = change.Breaking
	}
	want := map[string]bool{"widened": false, "retyped": true, "gone": true, "loosened": true, "new": false, "fewer": false, "more": true}
	if !reflect.DeepEqual(got, want) || len(Diff(before, before)) > 0 {
		t.Errorf("breaking: %v", got)
	}
}

func TestAKeyOfOneColumnKeepsItUnique(t *testing.T) {
	unique, key := []Constraint{{Kind: Unique}}, []Constraint{{Kind: PrimaryKey}}
	with := func(a, b []Constraint) Contract {
		return Contract{Columns: []Column{{Name: "a", Type: Of(Int64), Constraints: a}, {Name: "b", Type: Of(Int64), Constraints: b}}}
	}
	for name, c := range map[string]struct {
		to     Contract
		breaks bool
	}{"its own": {with(key, nil), false}, "a wider one": {with(key, key), true}, "another's": {with(nil, key), true}} {
		changes := Diff(with(unique, nil), c.to)
		if slices.ContainsFunc(changes, func(c Change) bool { return c.Breaking }) != c.breaks {
			t.Errorf("%s: got %v", name, changes)
		}
	}
}

func TestJSONKeepsEveryDigit(t *testing.T) {
	long, _ := Number("12345678901234567890.10")
	c := Contract{Name: "S", MinRows: 1, Columns: []Column{{
		Name: `a "b"`, Type: MapOf(field("", Of(String)), field("", DecimalOf(38, 2))), Lineage: []ColumnRef{{"n.t", "c"}},
		Constraints: []Constraint{{Kind: Enum, Values: []Value{long, Text("true"), Boolean(true)}, Warn: true}},
	}}}
	var back Contract
	data, err := json.Marshal(c)
	if err == nil {
		err = json.Unmarshal(data, &back)
	}
	if err != nil || !reflect.DeepEqual(back, c) {
		t.Errorf("%s reads back as %+v, %v", data, back, err)
	}
}
