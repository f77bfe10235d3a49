package datafile

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// here shows the working folder as a bucket.
type here struct{}

func (here) List(_ context.Context, _, prefix string, deep bool, visit func(key, stamp string)) error {
	return fs.WalkDir(os.DirFS("."), ".", func(key string, entry fs.DirEntry, err error) error {
		if entry.IsDir() {
			key += "/"
		}
		if rest, ok := strings.CutPrefix(key, prefix); ok && (deep || !strings.Contains(rest, "/")) {
			visit(key, "stamp")
		}
		return err
	})
}

func (here) Stamp(_ context.Context, _, key string) (string, error) {
	_, err := os.Stat(key)
	return "stamp", err
}

func (here) Local(_ context.Context, _, key, _ string) (string, error) { return filepath.Abs(key) }

func TestAGlobReadsTheSameInABucketAsInAFolder(t *testing.T) {
	var files []string
	for _, name := range []string{
		"a.csv", "d/a.csv", "d/b [1].csv", "d/{c}.csv", "d/day=1/a.csv", "d/day=2/a.csv", "d/day=2/_SUCCESS", "d/day=2/.a.csv.crc",
		"d/.old/a.csv", "d/x/.old/a.csv", "d/x/y/a.csv", "d/x/y/.b.csv", "d-2/a.csv", ".h/x/y/a.csv",
	} {
		files = append(files, name, "name\n"+name+"\n")
	}
	load(t, nil, "", files...)
	for _, pattern := range []string{
		"d/a.csv", "*.csv", "d/*.csv", "d*/a.csv", "d/b [1].csv", "d/{c}*", "d/day=?/*", "d/day=[2-9]/a.csv", "d/**/*.csv", "d/**", "**/a.csv",
		"d/**/.old/*.csv", ".h/**/*.csv", "d/**/*.tsv", "d/[",
	} {
		want, wantNotes := render(t, []string{pattern}, nil, Options{})
		got, notes := render(t, []string{"s3://bucket/" + pattern}, nil, Options{Buckets: here{}})
		got, want = strings.Join(append(notes, got), "\n"), strings.Join(append(wantNotes, want), "\n")
		if got = strings.ReplaceAll(got, "s3://bucket/", ""); got != want {
			t.Errorf("%s gives\n%s\nand in a folder\n%s", pattern, got, want)
		}
	}
}

func TestAURLIsRefusedWithoutItsSecrets(t *testing.T) {
	for url, want := range map[string]string{
		"https://example.com/a.csv?token=hunter2":          "a URL that starts with https:// cannot be read; download the file",
		"gs://bucket/*.csv":                                "a URL that starts with gs:// cannot be read",
		"s3a://bucket/a.csv":                               "write s3://",
		"file:///a.csv":                                    "give the file's path",
		"s3://key:hunter2@bucket/a.csv":                    "with no user, port or query",
		"s3://key:hunter2/hunter2@bucket/a.csv":            "with no user, port or query",
		"s3://bucket/a.csv?s3_secret_access_key=hunter2":   "with no user, port or query",
		"s3://localhost:9000/bucket/a.csv":                 "with no user, port or query",
		"s3://arn:aws:s3:eu-north-1:1:accesspoint/p/a.csv": "with no user, port or query",
		"s3://bucket":                                      "it is a folder; name the files in it, as in s3://bucket/*.csv",
	} {
		got, _ := render(t, []string{url}, nil, Options{Buckets: here{}})
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s gives %s", url, got)
		}
		line := "  t: {path: '" + url + "', schema: T}"
		if hidden := HideSecrets(line); strings.Contains(hidden, "hunter2") || len(hidden) != len(line) || !strings.HasSuffix(hidden, "', schema: T}") {
			t.Errorf("%s is shown as %s", url, hidden)
		}
	}
}
