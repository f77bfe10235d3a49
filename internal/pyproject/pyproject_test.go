package pyproject

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lakepact/lakepact/internal/diag"
)

var pyProjectSpellings = []string{
	"[project]\nname = 'x'\n[tool.lakepact]\nsrc = ['lib']\nexclude = [\n  'old', # why\n]\n[tool.lakepact.rules]\npossible-null = 'error'\n[tool.ruff]\nsrc = ['no']\n",
	"\ufeff[tool]\r\nlakepact = {src = [\"lib\"], exclude = [\"\\u006Fld\"], rules = {possible-null = \"error\"}}\r\n",
	"tool.'lakepact'.src = ['''lib''']\ntool . lakepact.exclude = ['old']\ntool.lakepact.rules.\"possible-null\" = 'error'",
}

func TestPyProjectInEverySpelling(t *testing.T) {
	for _, text := range pyProjectSpellings {
		p := Parse("a/pyproject.toml", text)
		if !p.HasSettings || len(p.Problems) > 0 || !slices.Equal(p.Exclude, []string{"old"}) || p.Rules["possible-null"] != diag.Error ||
			!slices.Equal(p.ImportFolders(), []string{"a/lib", "a", "a/src"}) {
			t.Errorf("%q gives %+v", text, p)
		}
	}
}

func TestPyProjectMistakes(t *testing.T) {
	for _, test := range []struct{ text, at, message string }{
		{"[tool.lakepact]\nexlude = []", "exlude", "unknown key"},
		{"\ufeff[tool.lakepact.rule]\na = 1\nb = 2", "rule", "unknown key"},
		{"[tool.lakepact]\nexclude = 'old'", "exclude", "a list of strings"},
		{"[tool.lakepact]\nsrc = ['a', 1]", "src", "a list of strings"},
		{"[tool.lakepact]\nsrc = ['../a']", "../a", "not a folder below"},
		{"[tool.lakepact]\nexclude = ['a[']", "a[", "not a valid glob"},
		{"[tool.lakepact]\nrules = ['possible-null']", "rules", "must be a table"},
		{"[[tool.lakepact]]", "lakepact", "must be a table"},
		{"[tool.lakepact.rules]\nposible-null = 'off'", "posible-null", "unknown rule"},
		{"[tool.lakepact.rules]\npossible-null = 'warn'", "warn", "unknown level"},
		{"[tool.lakepact.rules]\npossible-null = false", "possible-null", "takes a level"},
		{"[tool.lakepact]\r\nexclude = old\r\n", "exclude = old", "not valid TOML"},
		{"[tool.lakepact]\nsrc = []\nsrc = ['b']\n", "src = ['b']", "not valid TOML"},
	} {
		problems := Parse(FileName, test.text).Problems
		if len(problems) != 1 || test.text[problems[0].Start:problems[0].End] != test.at || !strings.Contains(problems[0].Message, test.message) {
			t.Errorf("%q gives %+v, want %q at %q", test.text, problems, test.message, test.at)
		}
	}
}

func TestPyProjectWithoutOurTableIsNotOursToReport(t *testing.T) {
	for _, text := range []string{"", "name = {{ template }}\n# [tool.lakepact]", "[tool.other]\nlakepact = 1", "\xff\xfe"} {
		if p := Parse(FileName, text); p.HasSettings || len(p.Problems) > 0 {
			t.Errorf("%q gives %+v", text, p)
		}
	}
}

func TestDamagedPyProjectIsReportedWithinItsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom(pyProjectSpellings).Draw(t, "text")
		from := rapid.IntRange(0, len(text)).Draw(t, "from")
		to := rapid.IntRange(from, len(text)).Draw(t, "to")
		text = text[:from] + rapid.SampledFrom([]string{"", "\n", "\r", "[", "''", "{", ".", "\x00"}).Draw(t, "put") + text[to:]
		for _, problem := range Parse(FileName, text).Problems {
			if problem.Start > problem.End || problem.End > len(text) {
				t.Fatalf("%+v lies outside %q", problem, text)
			}
		}
	})
}
