package parsers

import (
	"reflect"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
)

// TestReleasedTypesStay looks inside the types that are aliases, which apidiff does not.
func TestReleasedTypesStay(t *testing.T) {
	for _, pair := range [][2]any{
		{Text{}, struct {
			Value string
			At    diag.Span
		}{}},
		{Directive{}, struct {
			Column     bool
			Key, Value Text
			Whole      diag.Span
		}{}},
		{Ignore{}, struct {
			Rules         []Text
			Comment, Line diag.Span
		}{}},
	} {
		if !reflect.TypeOf(pair[0]).ConvertibleTo(reflect.TypeOf(pair[1])) {
			t.Errorf("%T is no %T", pair[0], pair[1])
		}
	}
}
