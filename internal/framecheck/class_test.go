package framecheck

import (
	"encoding/json"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/testpython"
)

const writeClasses = `
import json, sys
import lakepact as lp
from lakepact import _source

exec(sys.stdin.read())
print(json.dumps({each.__name__: _source.of(each) for each in list(globals().values()) if type(each) is type(lp.TableSchema)}))
`

func TestAClassMeansAtRunTimeWhatItsTextMeans(t *testing.T) {
	file, err := os.ReadFile("testdata/schemas.py")
	if err != nil {
		t.Fatal(err)
	}
	binder := duck.NewBinder()
	defer binder.Close()
	for _, header := range []string{"", "from __future__ import annotations\n"} {
		text := header + string(file)
		python := exec.Command(testpython.Path(t), "-X", "utf8", "-c", writeClasses)
		python.Dir, python.Stdin, python.Stderr = "../../python", strings.NewReader(text), os.Stderr
		out, err := python.Output()
		if err != nil {
			t.Fatal(err)
		}
		var written map[string][2]string
		if err := json.Unmarshal(out, &written); err != nil || len(written) != 11 {
			t.Fatalf("%d classes: %v", len(written), err)
		}
		for name, module := range written {
			want, err := analyzer.ReadClass(t.Context(), binder, text, name)
			if err != nil {
				t.Fatal(err)
			}
			got, err := analyzer.ReadClass(t.Context(), binder, module[0], module[1])
			if err != nil || !reflect.DeepEqual(withoutPlaces(got), withoutPlaces(want)) {
				t.Errorf("%s%s: %v\n got %+v\nwant %+v\n%s", header, name, err, got, want, module[0])
			}
		}
	}
}
