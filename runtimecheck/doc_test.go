package runtimecheck_test

import (
	"os"
	"reflect"
	"regexp"
	"testing"

	"github.com/lakepact/lakepact/runtimecheck"
)

// go doc does not look inside an alias, so its comment lists the fields.
func TestTheDocOfAnAliasListsItsFields(t *testing.T) {
	source, err := os.ReadFile("runtimecheck.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, value := range []any{runtimecheck.Report{}, runtimecheck.Violation{}, runtimecheck.Sample{}} {
		of := reflect.TypeOf(value)
		doc := regexp.MustCompile(`(?m)(^//.*\n)+type ` + of.Name() + ` =`).Find(source)
		for field := range of.Fields() {
			if field.IsExported() && !regexp.MustCompile(`//\t`+field.Name+` `).Match(doc) {
				t.Errorf("the doc of %s lacks %s", of.Name(), field.Name)
			}
		}
	}
}
