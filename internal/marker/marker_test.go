package marker

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestPythonHasTheSameMarkers(t *testing.T) {
	text, err := os.ReadFile("../../python/lakepact/_markers.py")
	if err != nil {
		t.Fatal(err)
	}
	var classes, names []string
	for _, match := range regexp.MustCompile(`(?m)^class ([A-Z]\w*)`).FindAllStringSubmatch(string(text), -1) {
		classes = append(classes, match[1])
	}
	for _, m := range All {
		names = append(names, m.Name)
	}
	slices.Sort(classes)
	slices.Sort(names)
	if !slices.Equal(classes, names) {
		t.Errorf("Python has %v, and the table %v", classes, names)
	}
}

func TestEachConstraintIsWhole(t *testing.T) {
	for _, m := range All {
		if m.Kind != "" && (m.Kind != strings.ToLower(m.Name) || m.Fits == 0 || m.Needs == "" || m.Doc == "") {
			t.Errorf("%s lacks its types, its doc or its name in lower case", m.Name)
		}
	}
}

func TestIsKey(t *testing.T) {
	for _, c := range []struct {
		kind   string
		target string
		want   bool
	}{{"unique", "", true}, {"primarykey", "", true}, {"references", "a.own", true}, {"references", "a.other", false}, {"range", "", false}, {"other", "", false}} {
		if got := IsKey(c.kind, c.target, "a.own"); got != c.want {
			t.Errorf("IsKey(%s, %q) = %v", c.kind, c.target, got)
		}
	}
}
