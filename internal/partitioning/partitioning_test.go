package partitioning

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]struct {
		Term
		Fault
	}{
		"color":            {Term{Identity, 0, "color"}, Sound},
		`"a ""b"" (c"`:     {Term{Identity, 0, `a "b" (c`}, Sound},
		"DAYS ( 'at' )":    {Term{"day", 0, "at"}, Sound},
		"day(it's)":        {Term{"day", 0, "it's"}, Sound},
		"year(2020)":       {Term{"year", 0, "2020"}, Sound},
		"bucket(16, id)":   {Term{"bucket", 16, "id"}, Sound},
		"bucket(id, 16)":   {Term{"bucket", 16, "id"}, Sound},
		"truncate[4](zip)": {Term{"truncate", 4, "zip"}, Sound},
		"day(at":           {Term{Identity, 0, "day(at"}, Unbalanced},
		"price(usd)":       {Term{Identity, 0, "price(usd)"}, UnknownTransform},
		"bucket(id)":       {Term{"bucket", 0, "id"}, WrongSize},
		"bucket(0, id)":    {Term{"bucket", 0, "id"}, WrongSize},
		"day(3, at)":       {Term{"day", 3, "at"}, WrongSize},
		"day(a, b)":        {Term{"day", 0, "a, b"}, NotOneColumn},
		"day()":            {Term{"day", 0, "day()"}, NotOneColumn},
	} {
		if got := Parse(text); got.Term != want.Term || got.Fault != want.Fault {
			t.Errorf("%s gives %#v with fault %d, not %#v with %d", text, got.Term, got.Fault, want.Term, want.Fault)
		}
	}
}

func TestSplit(t *testing.T) {
	const list = ` o'brien,bucket(2, a) ,, "b, (c", 'd, e', `
	var got []string
	for _, at := range Split(list) {
		got = append(got, list[at.Start:at.End])
	}
	if want := []string{"o'brien", "bucket(2, a)", `"b, (c"`, "'d, e'"}; !slices.Equal(got, want) {
		t.Errorf("got %q, not %q", got, want)
	}
}

func TestAnyTermReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "day", "7", "é", " ", ",", "(", ")", `"`, "'", "[", "]", "\n"}
	for range 5000 {
		transform := Transforms[random.IntN(len(Transforms))]
		term := Term{Transform: transform.Name}
		if transform.Sized {
			term.Size = 1 + random.IntN(20)
		}
		for range 1 + random.IntN(5) {
			term.Column += pieces[random.IntN(len(pieces))]
		}
		if got := Parse(term.String()); got.Term != term || got.Fault != Sound || len(Split(term.String()+", b")) != 2 {
			t.Fatalf("%#v is written %s and read as %#v", term, term, got)
		}
	}
}
