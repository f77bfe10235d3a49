package datafile

import (
	"encoding/csv"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// holdsForAnyBytes: the result is an error that names the file, or a table that is what Profile
// said. A type that was inferred from every value cannot then fail to decode one.
func holdsForAnyBytes(t *testing.T, content string) {
	got, notes := load(t, nil, "", "data", content)
	if notes == nil && (!strings.HasPrefix(got, "cannot read data") || strings.Contains(got, "declared type") || strings.Contains(got, "changed while")) {
		t.Errorf("%q: %s", content, got)
	}
}

func seeds() []string {
	all := []string{`{"a": 1, "b": {"c": [1.5, null]}, "d": "2026-01-31"}` + "\n" + `{"a": 2, "d": "2026-02-01T10:00:00Z"}`}
	for _, name := range slices.Sorted(maps.Keys(savedForms)) {
		all = append(all, savedForms[name].content)
	}
	return all
}

func FuzzDetection(f *testing.F) {
	for _, seed := range seeds() {
		f.Add(seed)
	}
	f.Fuzz(holdsForAnyBytes)
}

// rounds runs a seeded test briefly, or for as many rounds as LAKEPACT_TEST_ROUNDS asks.
func rounds(t *testing.T, round func(*testing.T, *rand.Rand)) {
	n, _ := strconv.Atoi(os.Getenv("LAKEPACT_TEST_ROUNDS"))
	for seed := range uint64(max(n, 150)) {
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { round(t, rand.New(rand.NewPCG(seed, 0))) }) {
			return
		}
	}
}

var fragments = []string{
	",", ";", "\t", "|", "\"", "\n", "\r", "\n\n", " ", "\x00", "\xff", "\u00a0", "-", "+", ".", "0", "e9", "e999", "(", ")", "=", "[", "{", "}",
	"NA", "NaN", "Total", "true", "1.234", "1,234", "99999999999999999999", "13/01/2026", "01/13/2026", "31.02.26", "9999-12-31",
	" 23:59:59.123456789", "Z", "+01:00", " PM", "Jan", "null",
}

func TestDamagedFiles(t *testing.T) {
	seeds := seeds()
	rounds(t, func(t *testing.T, random *rand.Rand) {
		content := seeds[random.IntN(len(seeds))]
		for range 1 + random.IntN(5) {
			at := random.IntN(len(content))
			content = content[:at] + fragments[random.IntN(len(fragments))] + content[min(at+random.IntN(3)*random.IntN(6), len(content)):]
		}
		holdsForAnyBytes(t, content)
	})
}

// What a standard writer saves is read back, whatever separators, quotes and line breaks its text holds.
func TestWrittenFilesReadBack(t *testing.T) {
	rounds(t, func(t *testing.T, random *rand.Rand) {
		var content strings.Builder
		w := csv.NewWriter(&content)
		w.Comma, w.UseCRLF = rune(",;\t|"[random.IntN(4)]), random.IntN(2) == 0
		rows, want := [][]string{{"id", "text", "more"}}, "id Int64, text String, more String"
		for id := range 1 + random.IntN(6) {
			row := []string{strconv.Itoa(id), "a", "b"}
			for range random.IntN(8) {
				row[1+random.IntN(2)] += fragments[random.IntN(6)] + "é"
			}
			rows, want = append(rows, row), want+" | "+strings.Join(row, ", ")
		}
		if err := w.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		if w.UseCRLF {
			want = strings.ReplaceAll(want, "\n", "\r\n") // as the writer does inside quotes
		}
		if got, _ := load(t, nil, "", "a.csv", content.String()); got != want {
			t.Errorf("%q\n got %q\nwant %q", content.String(), got, want)
		}
	})
}
