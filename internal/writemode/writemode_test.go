package writemode_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/writemode"
)

func TestReleasedSpellingsStay(t *testing.T) {
	for strategy, stored := range map[string]writemode.Mode{"REPLACE": "replace", "APPEND": "append", "OVERWRITE_PARTITIONS": "overwrite", "NONE": ""} {
		if got := writemode.OfStrategy(strategy).Mode; got != stored {
			t.Errorf("%s is stored as %q, not %q", strategy, got, stored)
		}
	}
}

func TestAnUnknownModeKeepsNoRows(t *testing.T) {
	for _, mode := range []writemode.Mode{"", "drop", "APPEND"} {
		if mode.Known() || mode.KeepsRows() {
			t.Errorf("%q has the traits %+v", mode, mode.Traits())
		}
	}
}

func TestPythonListsEachStrategy(t *testing.T) {
	stub, err := os.ReadFile("../../python/lakepact/_models.py")
	if err != nil {
		t.Fatal(err)
	}
	_, listed, _ := strings.Cut(string(stub), "ModelMaterializationStrategy: TypeAlias = Literal[")
	listed, _, _ = strings.Cut(listed, "]")
	for _, traits := range writemode.All {
		if !strings.Contains(listed, strconv.Quote(traits.Strategy)) {
			t.Errorf("ModelMaterializationStrategy lacks %s", traits.Strategy)
		}
	}
}
