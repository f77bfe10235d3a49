package workspace

import (
	"bytes"
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers"
)

// FuzzLock checks a project against whatever the lock reader accepts.
func FuzzLock(f *testing.F) {
	for _, column := range []string{
		`{"name":"a","type":{"kind":"Int64"},"nullable":true,"constraints":[{"constraint":"range","min":0,"max":3}]}`,
		`{"name":"a","type":{"kind":"List"}}`, `{"name":"a","type":{"kind":"Map","fields":[{"name":"key"}]}}`,
		`{"name":"a","type":{"kind":"Decimal","precision":-1,"scale":99},"constraints":[{"constraint":"enum","values":["x",null]}]}`,
		`{"name":"a","type":{"kind":"Unsupported","name":"INT); DROP TABLE t; --"},"lineage":[{"table":"t","column":"a"}]}`,
	} {
		f.Add(`{"version":1,"tables":[{"name":"public.t","contract":{"columns":[` + column + `]},"nulls":{"a":2}}],` +
			`"readers":{"public.m":[{"table":"public.r","needs":[{"column":` + column + `,"declared":true}]}]}}`)
	}
	f.Add(`{"version":1,"tables":[null],"pinned":{"x":[null]}}`)
	engine := duck.NewBinder()
	f.Cleanup(engine.Close)
	f.Fuzz(func(t *testing.T, text string) {
		lock, err := parseLock(text)
		if err != nil {
			return
		}
		if again, err := parseLock(string(lock.text())); err != nil || !bytes.Equal(again.text(), lock.text()) {
			t.Fatalf("it does not read back as written: %v", err)
		}
		setup := analyzer.Setup{Project: parsers.ParseProject("lakepact.yml", ""), Lake: newSources(lock, &dataFiles{}), Engine: engine}
		snapshot, err := analyzer.New(t.Context(), setup, map[string]string{
			"m.sql": "-- lakepact: materialization_strategy = REPLACE\n-- lakepact: column a: Annotated[Int64, Enum(1)]\nSELECT a FROM t WHERE a > 1",
		})
		if err != nil {
			t.Fatal(err)
		}
		if d, ok := snapshot.Infer("t"); ok {
			snapshot.Python(d)
		}
	})
}
