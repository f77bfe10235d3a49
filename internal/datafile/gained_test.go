package datafile

import (
	"slices"
	"strings"
	"testing"
)

func TestFilesMayGainColumns(t *testing.T) {
	parquet := saved(t, "parquet")
	for _, c := range []struct {
		files      []string
		want, note string
	}{
		{
			[]string{"a.csv", "n\n1\n", "b.csv", "day,n\n2026-01-31,2\n", "c.csv", "n,s,day\n3,x,\n"},
			"n Int64, day Date32, s String | 1, (null), (null) | 2, 2026-01-31, (null) | 3, (null), x",
			`a.csv: column "s" is null in its rows and those of 1 other file, which lack it`,
		},
		{[]string{"10.csv", "n,s\n1,x\n", "9.csv", "n\n2\n"}, "n Int64, s String | 1, x | 2, (null)", `9.csv: column "s" is null in its rows, since it lacks it`},
		{[]string{"a.csv", "n\n7\n", "b.parquet", parquet}, "n Int64, s String | 7, (null) | 1, a | (null), b", `a.csv: column "s" is null`},
		{
			[]string{"a.parquet", parquet, "b.jsonl", `{"tags": [1], "at": {"x": 2}, "s": "c", "n": 3}`},
			`n Int64, s String, tags List(Int64), at Struct(x Int64) | 1, a, (null), (null) | (null), b, (null), (null) | 3, c, [1], {"x":2}`, `a.parquet: column "at" is null`,
		},
		{[]string{"a.csv", "n,fare\n1,2\n", "b.csv", "n,Fare,tip\n1,2,3\n"}, `cannot read a.csv: it has a column "fare" that b.csv lacks, and lacks its "Fare"`, ""},
		{[]string{"a.parquet", parquet, "b.csv", "n,t\n1,x\n"}, `cannot read b.csv: it has a column "t" that a.parquet lacks, and lacks its "s"`, ""},
		{[]string{"s=x/a.csv", "n\n1\n", "b.csv", "n,s\n1,y\n"}, `cannot read s=x/a.csv: it has "s" in its folder's name`, ""},
	} {
		got, notes := load(t, nil, "", c.files...)
		hasNote := slices.ContainsFunc(notes, func(note string) bool { return strings.HasPrefix(note, c.note) })
		if c.note == "" && !strings.HasPrefix(got, c.want) || c.note != "" && (got != c.want || !hasNote) {
			t.Errorf("got  %s\nwant %s\n%q", got, c.want, notes)
		}
	}
	if got, _ := load(t, nil, "header=no", "a.csv", "1,2\n", "b.csv", "1,9,2\n"); !strings.Contains(got, "files without a header need the same columns") {
		t.Errorf("got %s", got)
	}
}
