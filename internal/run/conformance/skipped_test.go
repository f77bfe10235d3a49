package conformance

import (
	"os"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/spark/sparksql"
)

const skippedFile = casesFolder + "/skipped.yaml"

// findLimits adds the reasons to skip a case that show only in its streams and its contract.
func (c *testCase) findLimits(streams string) {
	for _, library := range libraries {
		if c.cannot[library] != "" {
			continue
		}
		_, wanted := c.openStream(streams, "pyarrow")
		if _, produced := c.openStream(streams, library); !produced.Equal(wanted) {
			c.cannot[library] = "it turns the input into another type"
		}
	}
	_, writable := sparksql.TypeName(contract.StructOf(c.declared.Columns...))
	if c.cannot["spark"] == "" && !writable && c.Contract.values["v"] != "Any" {
		c.cannot["spark"] = "it cannot write the contract's type to Iceberg"
	}
}

// expectSkipped holds the list to what the engines skip. It covers Spark, and needs no cluster.
func expectSkipped(t *testing.T, cases []*testCase) {
	var byEngine map[string]map[string][]string
	if err := yaml.Unmarshal(must(os.ReadFile(skippedFile)), &byEngine); err != nil {
		t.Fatal(err)
	}
	type skip struct{ engine, reason, name string }
	listed := map[skip]bool{}
	for engine, byReason := range byEngine {
		for reason, names := range byReason {
			for _, name := range names {
				listed[skip{engine, reason, name}] = true
			}
		}
	}
	seen := map[string]bool{}
	for _, c := range cases {
		if seen[c.Name] {
			t.Errorf("two cases are named %q", c.Name)
		}
		seen[c.Name] = true
		if c.cannot["pyarrow"] != "" && c.cannot["duckdb"] != "" {
			t.Errorf("no engine can produce %q", c.Name)
		}
		for engine, reason := range c.cannot {
			if !listed[skip{engine, reason, c.Name}] {
				t.Errorf("skipped.yaml does not list that %s skips %q, because %s", engine, c.Name, reason)
			}
			delete(listed, skip{engine, reason, c.Name})
		}
	}
	for s := range listed {
		t.Errorf("skipped.yaml says wrongly that %s skips %q, because %s", s.engine, s.name, s.reason)
	}
}
