package analyzer

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/testpython"
)

// realOutcome is what a function did with the real library.
type realOutcome struct {
	Raised  string
	Columns []struct {
		Name, Type string
		Nulls      int
	}
}

// TestForeignSchemas runs each function named case_* with the real Pandera, dataframely or Patito. One that has a
// finding must raise, and what is inferred of any other's result must be true. In the files of testdata/foreign, one that
// raises must also have a finding, which a comment states. The tables pair each declared type with each type of column.
func TestForeignSchemas(t *testing.T) {
	texts := typeTables()
	paths, _ := filepath.Glob("testdata/foreign/*.txt")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts["with_"+strings.TrimSuffix(filepath.Base(path), ".txt")+".py"] = string(text)
	}
	outcomes := runForReal(t, texts)
	for path, text := range texts {
		t.Run(path, func(t *testing.T) {
			s, isTable := mustCheck(t, testSetup(""), map[string]string{path: text}), strings.HasPrefix(path, "table_")
			if !isTable {
				expectDiagnostics(t, s, s.Paths())
			}
			file, cases, refused, found := s.sources.File(path), 0, 0, 0
			for i, function := range file.Declared.Functions {
				outcome, isCase := outcomes[strings.TrimSuffix(path, ".py")][function.Name.Text]
				if !isCase {
					continue
				}
				hasFinding := slices.ContainsFunc(s.Diagnostics(), func(d diag.Diagnostic) bool { return function.Whole.Contains(d.Start) })
				cases++
				switch code := text[function.Whole.Start:function.Whole.End]; {
				case outcome.Raised == "" && hasFinding:
					t.Errorf("this has a finding, but runs:\n%s", code)
				case outcome.Raised == "":
					job := front.JobFor(file, &file.Declared.Functions[i])
					if err := s.sources.Infer(t.Context(), job); err != nil {
						t.Fatal(err)
					}
					if wrong := wrongClaim(job.Body.Output, outcome); wrong != "" {
						t.Errorf("%s in the result of\n%s", wrong, code)
					}
				case hasFinding:
					refused, found = refused+1, found+1
				case isTable:
					refused++
				default:
					t.Errorf("this has no finding, but raises %s:\n%s", outcome.Raised, code)
				}
			}
			t.Logf("%d cases, %d refused, %d of those found", cases, refused, found)
			if cases == 0 || found*2 < refused {
				t.Errorf("of %d cases the library refuses %d, and only %d are found", cases, refused, found)
			}
		})
	}
}

func runForReal(t *testing.T, texts map[string]string) (outcomes map[string]map[string]realOutcome) {
	folder, args := t.TempDir(), []string{"-I", "testdata/foreign/run.py"}
	for path, text := range texts {
		args = append(args, filepath.Join(folder, path))
		if err := os.WriteFile(filepath.Join(folder, path), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.CommandContext(t.Context(), testpython.Path(t), args...)
	command.Stderr = os.Stderr
	printed, err := command.Output()
	if err == nil {
		err = json.Unmarshal(printed, &outcomes)
	}
	if err != nil {
		t.Fatal(err)
	}
	return outcomes
}

// polarsSpellings has how Polars starts to print the types that it names otherwise.
var polarsSpellings = map[contract.Kind][]string{
	contract.Bool: {"Boolean"}, contract.String: {"String", "Enum", "Categorical"}, contract.Date32: {"Date"}, contract.TimeNano: {"Time"},
	contract.TimestampMicro: {"Datetime(time_unit='us', time_zone=None"}, contract.TimestampNano: {"Datetime(time_unit='ns', time_zone=None"},
	contract.TimestampMicroUTC: {"Datetime(time_unit='us', time_zone='"}, contract.TimestampMilliUTC: {"Datetime(time_unit='ms', time_zone='"},
}

func wrongClaim(claimed facts.Table, outcome realOutcome) string {
	var names []string
	for _, seen := range outcome.Columns {
		names = append(names, seen.Name)
		c, isClaimed := claimed.Column(seen.Name)
		hasType := slices.ContainsFunc(append(polarsSpellings[c.Type.Kind], c.Type.Kind.String()), func(s string) bool { return strings.HasPrefix(seen.Type, s) })
		if isClaimed && (c.Type.Known() && !hasType || c.Nulls == facts.NeverNull && seen.Nulls > 0) {
			return fmt.Sprintf("%+v is taken for %s with nulls %d", seen, c.Type, c.Nulls)
		}
	}
	lacksOne := slices.ContainsFunc(claimed.Names(), func(name string) bool { return !slices.Contains(names, name) })
	if lacksOne || !claimed.Open && !slices.Equal(names, claimed.Names()) {
		return fmt.Sprintf("the columns %q are taken for %q", names, claimed.Names())
	}
	return ""
}

// typeTables gives a file for each library, in which each declared type meets each column, with and without casting.
func typeTables() map[string]string {
	const imports = "import datetime as dt\nimport numpy as np\nimport pandas as pd\nimport polars as pl\n"
	var inPolars, inPandas []string
	for name := range strings.FieldsSeq(`Int64 Int32 UInt8 Float64 Float32 Boolean String Date Datetime("us") Datetime("ns") Datetime("us","UTC") Decimal(9,2)`) {
		inPolars = append(inPolars, `pl.DataFrame({"a": [1]}).select(pl.col("a").cast(pl.`+name+`))`)
	}
	for name := range strings.FieldsSeq("int64 Int64 int64[pyarrow] int32 float64 Float64 float32 bool boolean str string object datetime64[ns] datetime64[us]") {
		inPandas = append(inPandas, `pd.DataFrame({"a": [1]}).astype({"a": "`+name+`"})`)
	}
	table := func(head, class, types string, columns []string, calls ...string) string {
		text := imports + head + "\n"
		for i, declared := range strings.Fields(types) {
			text += fmt.Sprintf("class S%d%s\n", i, strings.ReplaceAll(class, "TYPE", declared))
			for k, column := range columns {
				for n, call := range calls {
					text += fmt.Sprintf("def case_%d_%d_%d(): return S%d.%s\n", i, k, n, i, strings.ReplaceAll(call, "FRAME", column))
				}
			}
		}
		return text
	}
	const (
		pandasTypes = `int float bool str object np.int32 np.float32 np.bool_ pd.Int64Dtype pd.BooleanDtype pd.StringDtype pa.Int pa.INT32 pa.Float
			pa.String pa.DateTime pd.Timestamp dt.datetime`
		polarsTypes = "int float bool str dt.date dt.datetime pl.Int32 pl.UInt8 pl.Float32 pl.Utf8 pl.Datetime pl.Decimal"
		asItIs      = "(pa.DataFrameModel):\n    a: TYPE"
		coercing    = asItIs + " = pa.Field(coerce=True)"
	)
	return map[string]string{
		"table_pandas.py": table("import pandera.pandas as pa", asItIs, pandasTypes, inPandas, "validate(FRAME)"),
		"table_polars.py": table("import pandera.polars as pa", asItIs, polarsTypes, inPolars, "validate(FRAME)"),
		"table_dataframely.py": table("import dataframely as dy", "(dy.Schema):\n    a = dy.TYPE", `Int64() UInt8() Integer() Float() Float32() Bool()
			String() Date() Datetime() Datetime(time_unit="ns") Datetime(time_zone="UTC") Decimal(9,2) Any()`, inPolars, "validate(FRAME)", "cast(FRAME)"),
		"table_patito.py": table("import patito as pt", "(pt.Model):\n    a: TYPE",
			"int float bool str dt.date dt.datetime list[int] int=pt.Field(dtype=pl.Int32) int|float", inPolars, "validate(FRAME)"),
		"table_pandas_coerced.py": table("import pandera.pandas as pa", coercing, pandasTypes, inPandas[:1], "validate(FRAME)"),
		"table_polars_coerced.py": table("import pandera.polars as pa", coercing, "int float bool str dt.date dt.datetime pl.UInt8", inPolars[:1], "validate(FRAME)"),
	}
}
