package frames_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/libraries"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/validators"
)

var testInputs = []input{
	inputOf("t", `k:Int64 kn:Int64? i:Int32 f:Float32 d:Float64 dn:Float64? m:Decimal mn:Decimal4? b:Bool bn:Bool? s:String sn:String?
		day:Date32 ts:TimestampMicro? l:List? st:Struct`),
	inputOf("u", "k:Int64 j:Int64? s:String v:Float64 w:Bool"),
}

var (
	macros = strings.NewReplacer(
		"$any", "${k kn i f d dn m b bn s sn day ts}", "$num", "${k kn i f d dn m}", "$str", "${s sn}", "$time", "${day ts}", `\n`, "\n",
		"$pd; ", `${arrow pandas}: $pd`,
	)
	alternatives = regexp.MustCompile(`\$\{([^}]*)\}`)
)

// thorough asks for every form of each line, and many more random pipelines.
var thorough = os.Getenv("LAKEPACT_TEST_THOROUGH") != ""

// expand chooses one word from each ${...} of a line: in every way if thorough, and
// otherwise in enough ways to use each word twice.
func expand(line string) []string {
	var lists [][]string
	product, longest := 1, 1
	for _, match := range alternatives.FindAllStringSubmatch(line, -1) {
		words := strings.Fields(match[1])
		lists, product, longest = append(lists, words), product*len(words), max(longest, len(words))
	}
	every, count := thorough || product <= 2*longest, 2*longest
	if every {
		count = product
	}
	forms := make([]string, count)
	for i := range forms {
		rest, k := i, 0
		forms[i] = alternatives.ReplaceAllStringFunc(line, func(string) string {
			words, choice := lists[k], rest
			k++
			if every {
				rest /= len(words)
			} else if len(words) < longest {
				choice = i%longest + i/longest*(1+k/2)
			}
			return words[choice%len(words)]
		})
	}
	return forms
}

// TestOperations runs the lines of testdata/operations on the real libraries. A
// line starts with the kinds of frame to run it on, and \s is a space within a word. Each must run in some form,
// and between them they must use every row of the operation tables.
func TestOperations(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("testdata/operations/*" + os.Getenv("LAKEPACT_TEST_LIBRARY") + ".txt")
	var trials []*trial
	byLine := map[string][]*trial{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			line = strings.TrimSpace(line)
			if line == "" || line[0] == '#' {
				continue
			}
			for _, form := range expand(macros.Replace(line)) {
				kind, body, _ := strings.Cut(form, ": ")
				body = strings.Replace(body, "$pd", map[string]string{"arrow": "t, u = t.to_pandas(), u.to_pandas(); "}[kind], 1)
				tr := newTrial(t, kind, "", strings.ReplaceAll(body, `\s`, " "), testInputs)
				trials, byLine[line] = append(trials, tr), append(byLine[line], tr)
			}
		}
	}
	runAll(t, trials, testInputs)
	if oldPandas > 0 {
		return // older libraries lack some operations
	}
	for line, forms := range byLine {
		if !slices.ContainsFunc(forms, func(tr *trial) bool { return tr.ran() && len(tr.inference.Output.Columns) > 0 }) {
			t.Errorf("no form both runs and is followed: %s\n\t%s %+v", line, forms[0].runs[0].Error, forms[0].inference.Lost)
		}
	}
	unused := libraries.All.Rows()
	// The analyzer's TestForeignSchemas runs those that need a schema.
	for row := range frames.NewRegistry(validators.Pandera, validators.Dataframely, validators.Patito).Rows() {
		if _, isPythons := frames.NewRegistry().Rows()[row]; !isPythons {
			delete(unused, row)
		}
	}
	for _, tr := range trials {
		for _, row := range tr.rows {
			if tr.ran() {
				delete(unused, row)
			}
		}
	}
	if len(unused) > 0 && os.Getenv("LAKEPACT_TEST_LIBRARY") == "" {
		t.Errorf("no line that runs uses these rows: %q", slices.Sorted(maps.Keys(unused)))
	}
}
