package colname

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
)

func TestFaults(t *testing.T) {
	type columns = []contract.Column
	named := func(name string, fields ...contract.Column) contract.Column {
		if fields == nil {
			return contract.Column{Name: name, Type: contract.Of(contract.Int64)}
		}
		return contract.Column{Name: name, Type: contract.StructOf(fields...)}
	}
	list := func(name string, element contract.Column) contract.Column {
		return contract.Column{Name: name, Type: contract.ListOf(element)}
	}
	for _, c := range []struct {
		columns columns
		want    string
	}{
		{columns{named("a.b"), named("a", named("c")), named(" "), named("b", named("b"), named("A"))}, ""},
		{columns{list("a", named("", named("b"))), named("a.b")}, ""},
		{columns{named("x"), named("")}, "1 column 2 has no name"},
		{columns{list("a", named("", named("x"), named("")))}, `0 field 2 of "a.element" has no name`},
		{columns{named("a\x00b")}, "0 column \"a\\x00b\" has a zero byte"},
		{columns{named("caf\xe9")}, "0 column \"caf\\xe9\" has a zero byte, or bytes that are not UTF-8"},
		{columns{named("id", named("x")), named("ID", named("x"))}, `1 column "id" and column "ID" differ only in case`},
		{columns{named("s", named("É"), named("é"))}, `0 field "É" of "s" and field "é" of "s" differ only in case`},
		{columns{named("s", named("a"), named("a"))}, `0 field "a" of "s" occurs twice`},
		{columns{named("a.b"), named("A", named("b"))}, `1 column "a.b" and field "b" of "A" have one path`},
		{columns{list("a", named("")), named("a.element")}, `1 field "element" of "a" and column "a.element" have one path`},
		{columns{{Name: "m", Type: contract.MapOf(named(""), named(""))}, named("m.key")}, `1 field "key" of "m" and column "m.key" have one path`},
	} {
		var got []string
		for _, fault := range Faults(c.columns) {
			got = append(got, fmt.Sprint(fault.Column, " ", fault.Problem))
		}
		if len(got) != min(len(c.want), 1) || !strings.HasPrefix(strings.Join(got, ""), c.want) {
			t.Errorf("%v: got %q, want %q", contract.StructOf(c.columns...), got, c.want)
		}
	}
}
