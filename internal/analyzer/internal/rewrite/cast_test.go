package rewrite

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/polars"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/testpython"
	"github.com/lakepact/lakepact/parsers/sql"
)

var samples = map[string]contract.Type{
	"true": contract.Of(contract.Bool), "1::INT": contract.Of(contract.Int32), "1::BIGINT": contract.Of(contract.Int64),
	"1::FLOAT": contract.Of(contract.Float32), "1::DOUBLE": contract.Of(contract.Float64), "1::DECIMAL(9, 2)": contract.DecimalOf(9, 2),
	"'1'": contract.Of(contract.String), "'1'::BLOB": contract.Of(contract.Binary), "DATE '2026-01-02'": contract.Of(contract.Date32),
	"TIME '03:04:05'": contract.Of(contract.Time), "TIMESTAMP '2026-01-02'": contract.Of(contract.TimestampMicro),
	"TIMESTAMP_NS '2026-01-02'": contract.Of(contract.TimestampNano), "TIMESTAMPTZ '2026-01-02'": contract.Of(contract.TimestampMicroUTC),
	"uuid()": contract.Of(contract.UUID), "[1]": listOf(contract.Int32), "[DATE '2026-01-02']": listOf(contract.Date32), "[true]": listOf(contract.Bool),
	"{a: 1}":    contract.StructOf(contract.Column{Name: "a", Type: contract.Of(contract.Int32)}),
	"{a: true}": contract.StructOf(contract.Column{Name: "a", Type: contract.Of(contract.Bool)}),
	"{b: 1}":    contract.StructOf(contract.Column{Name: "b", Type: contract.Of(contract.Int32)}),
}

func listOf(kind contract.Kind) contract.Type {
	return contract.Type{Kind: contract.List, Fields: []contract.Column{{Name: "element", Type: contract.Of(kind)}}}
}

func TestDuckDBMakesEachOfferedCast(t *testing.T) {
	var casts []string
	for value, from := range samples {
		for other, to := range samples {
			if !sqlConverts(sql.DuckDB, from, to) {
				continue
			}
			name, _ := duck.TypeName(to)
			if from.Kind == contract.String {
				value = "CAST(" + other + " AS VARCHAR)"
			}
			casts = append(casts, "CAST("+value+" AS "+name+")")
		}
	}
	rows, err := stream.Run(t.Context(), stream.Query{SQL: "SELECT " + strings.Join(casts, ",\n")})
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Release()
	if !rows.Next() || len(casts) < 80 {
		t.Errorf("%d casts give %v", len(casts), rows.Err())
	}
}

func TestPolarsMakesEachOfferedCast(t *testing.T) {
	script := "import polars as pl\n"
	for _, from := range samples {
		for _, to := range samples {
			source, hasSource := polars.TypeName(from)
			target, hasTarget := polars.TypeName(to)
			if !hasSource || !hasTarget || !polarsConverts(facts.Column{Type: from}, to) {
				continue
			}
			value := "1"
			if from.Kind == contract.Binary {
				value = "b'1'"
			}
			script += fmt.Sprintf("pl.select(pl.lit(%s).cast(pl.%s).cast(pl.%s))\n", value, source, target)
		}
	}
	file := filepath.Join(t.TempDir(), "casts.py")
	if err := os.WriteFile(file, []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), testpython.Path(t), "-W", "error", file).CombinedOutput(); err != nil || strings.Count(script, "\n") < 40 {
		t.Errorf("%v: %s", err, out)
	}
}
