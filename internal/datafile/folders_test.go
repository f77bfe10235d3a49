package datafile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
)

func TestGlobs(t *testing.T) {
	var files []string
	for _, name := range []string{"d [1]/a.csv", "d [1]/x/b.csv", "d [1]/x/y/c.csv", "d [1]/x.csv", "d [1]/.old/a.csv", "d [1]/{b}.csv"} {
		files = append(files, name, "n\n1\n")
	}
	load(t, nil, "", files...)
	if err := os.Symlink(".", "d [1]/loop"); err != nil {
		t.Fatal(err)
	}
	for pattern, want := range map[string]string{
		"d [1]/**/*.csv":    ".old/a.csv a.csv x/b.csv x/y/c.csv x.csv {b}.csv",
		"./**/**/[bc].csv":  "x/b.csv x/y/c.csv",
		"d [1]/x/**":        "x/b.csv x/y/c.csv",
		"d [1]/x/*":         "x/b.csv x/y",
		"d [1]/*/a.csv":     ".old/a.csv loop/a.csv",
		"d [1]/{b}*":        "{b}.csv",
		"d [1]/**/*.tsv":    "no file matches **/*.tsv",
		"d [1]/a.csv/*.csv": "cannot list the files of a.csv/*.csv: open a.csv: not a directory",
		"d [1]/[":           "no file matches [",
	} {
		paths, err := Expand([]string{pattern})
		if err != nil {
			paths = []string{err.Error()}
		}
		if got := strings.ReplaceAll(strings.Join(paths, " "), "d [1]/", ""); got != want {
			t.Errorf("%s gives %s, want %s", pattern, got, want)
		}
	}
}

func TestDoubleStarReadsEachFolderOnceAndNamesWhatItSkips(t *testing.T) {
	load(t, nil, "", "e/.h/a.csv", "n\n1\n", "far/deep/a.csv", "n\n2\n", "e/plain/a.csv", "n\n3\n",
		"e/plain/.copies/a.csv", "n\n4\n", "e/plain/.copies/b.csv", "n\n5\n", "e/plain/.other/a.txt", "")
	for link, target := range map[string]string{"e/link": "../far", "e/newest": "plain", "far/back": "../e", "e/broken": "nowhere"} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	got, notes := render(t, []string{"e/**/*.csv"}, nil, Options{})
	if want := "n Int64 | 1 | 2 | 3"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	report := strings.Join(notes, "\n")
	if strings.Count(report, "e/plain/.copies: ** skips") != 1 || strings.Contains(report, ".other") ||
		!strings.Contains(report, "e/newest: skipped, since it is the same folder as e/plain") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestFoldersAreColumns(t *testing.T) {
	const one, two = "n\n1\n", "n\n2\n"
	number, text := contract.Of(contract.Int32), contract.Of(contract.String)
	for _, c := range []struct {
		declared []contract.Column
		settings string
		files    []string
		want     string
		note     string
	}{
		{
			files: []string{"y=2025/m=01/day=2025-01-31/a.csv", one, "y=2026/m=12/day=2026-12-01/a.jsonl", `{"n": 2}`},
			want:  "n Int64, y Int64, m String, day Date32 | 1, 2025, 01, 2025-01-31 | 2, 2026, 12, 2026-12-01",
		},
		{
			files: []string{"k%3A=a%2Fb=c+d/a.csv", one, "k%3A=__HIVE_DEFAULT_PARTITION__/a.csv", two, "k%3A=5%/a.csv", one, "a.csv", two},
			want:  "n Int64, k: String | 1, a/b=c+d | 2, (null) | 1, 5% | 2, (null)", note: "a.csv: it is in no folder k:=",
		},
		{files: []string{"r=a/a.parquet", saved(t, "parquet")}, want: "n Int32, s String, r String | 1, a, a | (null), b, a"},
		{files: []string{"N=7/a.csv", one}, want: "n Int64 | 1"},
		{files: []string{"d=01-02-2026/a.csv", one}, want: "n Int64, d String | 1, 01-02-2026"},
		{
			declared: []contract.Column{column("d", contract.Of(contract.Date32))}, files: []string{"d=01-02-2026/a.csv", one},
			want: `cannot read d=01-02-2026/a.csv: "01-02-2026" in column "d" may have the day or the month first`,
		},
		{
			declared: []contract.Column{column("n", number)}, files: []string{"r=a/a.csv", one},
			want: "n Int32 | 1", note: `"r", from the folders' names, is left out because the contract lacks it`,
		},
		{
			declared: []contract.Column{{Name: "m", Type: number, Nullable: true}}, files: []string{"m=01/a.jsonl", `{"n": 1}`, "m=02/a.jsonl", `{"n": 2}`},
			want: "n Int64, m Int32 | 1, 1 | 2, 2",
		},
		{
			declared: []contract.Column{column("r", text), column("n", number)}, settings: "header=no", files: []string{"r=1/a.csv", "5\n"},
			want: "n Int32, r String | 5, 1",
		},
		{declared: []contract.Column{column("m", number)}, files: []string{"m=May/a.csv", one}, want: `cannot read m=May/a.csv: "May" in column "m"`},
	} {
		got, notes := load(t, c.declared, c.settings, c.files...)
		isRefusal := strings.HasPrefix(c.want, "cannot read") && strings.HasPrefix(got, c.want)
		if got != c.want && !isRefusal || !strings.Contains(strings.Join(notes, "\n"), c.note) {
			t.Errorf("%s\n got %s\nwant %s\nnotes %q", c.files[0], got, c.want, notes)
		}
	}
}

func TestFoldersThatGiveNoColumn(t *testing.T) {
	load(t, nil, "", "env=prod/r=a/q=b/a.csv", "n\n1\n")
	root, _ := filepath.Abs("env=prod")
	got, notes := render(t, []string{root + "/**"}, nil, Options{Root: root, Stored: []string{"n", "q"}})
	if got != "n Int64, q String | 1, b" || !strings.Contains(notes[1], `"r", from the folders' names, is left out because the stored table lacks it`) {
		t.Errorf("got %s, notes %q", got, notes)
	}
}

func TestDigestFollowsContentAndFolders(t *testing.T) {
	digest := func(name, content string) string {
		load(t, nil, "", name, content)
		sum, err := Digest(t.Context(), []string{name}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	first := digest("r=a/a.csv", "n\n1\n")
	if first != digest("copy/r=a/b.csv", "n\n1\n") || first == digest("r=b/a.csv", "n\n1\n") || first == digest("r=a/a.csv", "n\n2\n") {
		t.Error("the digest does not follow the rows")
	}
}
