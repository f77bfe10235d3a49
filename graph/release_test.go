package graph

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestReleasedTypesStay looks inside the types that are aliases, which apidiff does not.
func TestReleasedTypesStay(t *testing.T) {
	const pinned = "../testdata/release/graph-types.txt"
	qualifier := regexp.MustCompile(`\b(graph|pipeline|rules)\.`)
	var members []string
	for _, value := range []any{
		Argument{}, Claim{}, Environment{}, Field{}, Input{}, Model{}, Name{}, Partition{}, Reference{}, Schema{}, Table{}, Verdict{},
		ArrowTable, FromModel, Replace,
	} {
		of := reflect.TypeOf(value)
		add := func(name string, member any) {
			members = append(members, qualifier.ReplaceAllString(fmt.Sprintln(of, name, member), ""))
		}
		add("is", fmt.Sprint(of.Kind(), " comparable=", of.Comparable()))
		for method := range reflect.PointerTo(of).Methods() {
			add(method.Name, method.Type)
		}
		for i := 0; of.Kind() == reflect.Struct && i < of.NumField(); i++ {
			if field := of.Field(i); field.IsExported() {
				add(field.Name, field.Type)
			}
		}
	}
	if os.Getenv("LAKEPACT_PIN_RELEASE") != "" {
		if err := os.WriteFile(pinned, []byte(strings.Join(members, "")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	released, err := os.ReadFile(pinned)
	if err != nil {
		t.Fatal(err)
	}
	for member := range strings.Lines(string(released)) {
		if !slices.Contains(members, member) {
			t.Errorf("the release has %s", member)
		}
	}
}

// apidiff does not compare the value of a constant whose type has moved.
func TestReleasedConstantsStay(t *testing.T) {
	for want, got := range map[string]string{
		"[NONE REPLACE APPEND OVERWRITE_PARTITIONS]": fmt.Sprint([]Strategy{None, Replace, Append, OverwritePartitions}),
		"[0 1 2 3]": fmt.Sprintf("%d", []Origin{FromModel, FromFile, FromImport, FromRun}),
		"[pyarrow.Table pyarrow.RecordBatchReader polars.DataFrame polars.LazyFrame pandas.DataFrame pyspark.sql.DataFrame]": fmt.Sprint(
			[]Frame{ArrowTable, ArrowReader, Polars, PolarsLazy, Pandas, SparkFrame}),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
