package datafile

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
)

func TestNoDigitIsLost(t *testing.T) {
	runCases(t, "a.csv", nil, []readCase{
		{"", "x\n1.5\n90071992547409931.25\n", "x String | 1.5 | 90071992547409931.25"},
		{"", "x;y\n0,1234567890123456789;1e400\n", "x String, y String | 0,1234567890123456789, 1e400"},
		{"", "x,y,z\n0.10000000000000001,1.000000000000000056e-01,2.500000000000000000000\n", "x Float64, y Float64, z Float64 | 0.1, 0.1, 2.5"},
	})
	runCases(t, "a.jsonl", nil, []readCase{
		{"", `{"x": 15e-4} {"x": 90071992547409931}`, "x Decimal(38,4) | 0.0015 | 90071992547409931"},
		{"", `{"x": [0.5, 9007199254740993]}`, `x List(Decimal(38,1)) | ["0.5","9007199254740993"]`},
	})
}

func TestRoundedFractionsStayFloatsWithANote(t *testing.T) {
	const printed, long = "3.3333333333333333", "3.33333333333333333333"
	for _, c := range []struct {
		name, form, value string
		opts              Options
	}{
		{"a.csv", "x\n%s\n10.5\n", printed, Options{}},
		{"a.csv", "x\n%s\n10.5\n", long, Options{RoundsFractions: true}},
		{"a.csv", "x\n%s\n10.5\n", long, Options{Floats: []string{"x"}}},
		{"a.jsonl", `{"x": %s} {"x": 10.5}`, long, Options{}},
	} {
		load(t, nil, "", c.name, fmt.Sprintf(c.form, c.value))
		got, notes := render(t, []string{c.name}, nil, c.opts)
		if got != "x Float64 | 3.3333333333333335 | 10.5" || !strings.Contains(strings.Join(notes, "\n"), `cannot hold all the digits of "`+c.value) {
			t.Errorf("%+v gives %s, notes %q", c, got, notes)
		}
	}
}

func TestPrintedFloatsStayFloats(t *testing.T) {
	rounds(t, func(t *testing.T, random *rand.Rand) {
		for range 20 {
			f := math.Ldexp(float64(random.Int64N(1<<random.IntN(54))|1), random.IntN(400)-200)
			for _, precision := range []int{-1, 14, 15, 16, 18} {
				if n, _ := parseNumber(strconv.FormatFloat(f, 'e', precision, 64), '.'); !n.fitsFloat64() {
					t.Errorf("%s is not taken for a float", n.text)
				}
			}
		}
	})
}

func TestNotesNameTheValueThatDoesNotFit(t *testing.T) {
	zip, price := column("zip", contract.Of(contract.Int64)), column("x", contract.Of(contract.Float64))
	for _, c := range []struct {
		name, content string
		declared      []contract.Column
		stored        []string
		want          string
	}{
		{"a.csv", "x\n1\n0.1234567890123456789\n", nil, nil, `"0.1234567890123456789" on line 3`},
		{"a.csv", "x\n1\n0.1234567890123456789\n", []contract.Column{price}, nil, `"0.1234567890123456789" on line 3`},
		{"a.jsonl", `{"x": 0.1234567890123456789}`, []contract.Column{price}, nil, `"0.1234567890123456789" on line 1`},
		{"a.jsonl", `{"x": {"y": [NaN, 0.1234567890123456789]}}`, nil, nil, `column "x.y" is Float64`},
		{"a.csv", "zip\n1\n0042\n", []contract.Column{zip}, []string{"zip"}, `"0042" on line 3 loses its leading "0"`},
		{"a.csv", "zip\n1\n0042\n", []contract.Column{zip}, nil, ""},
		{"a.csv", "at\n2026-01-01 00:00:00.1234567\n9999-12-31 00:00:00\n", nil, nil, `line 3 has "9999-12-31 00:00:00"`},
		{"a.csv", "at\n2026-01-01 00:00:00Z\n2026-01-01 00:00:00\n", nil, nil, "only some of its times have a time zone"},
	} {
		load(t, nil, "", c.name, c.content)
		_, notes := render(t, []string{c.name}, c.declared, Options{Stored: c.stored})
		if got := strings.Join(notes[1:], "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%q has the notes %q, want %q", c.content, got, c.want)
		}
	}
}
