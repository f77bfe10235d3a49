package pyconst

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/testpython"
	"github.com/lakepact/lakepact/parsers/python"
)

// evaluate follows literals, operators and methods, as the callers of the package do.
func evaluate(e python.Expr) (Value, bool) {
	at := e.Span().In("m.py")
	of := func(e python.Expr) Value {
		if v, ok := evaluate(e); ok {
			return v
		}
		return Value{}
	}
	switch e := e.(type) {
	case *python.Binary:
		return Binary(e.Op, of(e.Left), of(e.Right), at)
	case *python.Unary:
		if e.Op == "not" {
			return Bool(!of(e.Value).Truth()), true
		}
		return Sign(e.Op, of(e.Value), at)
	case *python.Compare:
		holds, known := Compare(e.Ops[0], of(e.Operands[0]), of(e.Operands[1]))
		return Bool(holds), known
	case *python.Call:
		var args []Value
		for _, arg := range e.Args {
			args = append(args, of(arg))
		}
		method := e.Func.(*python.Attribute)
		return of(method.Value).Method(method.Attr.Name, args, at)
	}
	return Literal(e, at)
}

func parse(code string) (Value, bool) {
	e, _ := python.ParseExpr(code, 0)
	return evaluate(e)
}

func TestAgreesWithPython(t *testing.T) {
	interpreter := testpython.Path(t)
	operands := strings.Fields(`None True False 0 1 2 (-7) 9007199254740993 0.0 1.0 0.1 (-2.5) 9007199254740992.0 "" "a" "ab" b"a"
		"Größe" "ΟΔΟΣ" "İ" "\x1c\ta\xa0"`)
	var questions []string
	for _, a := range operands {
		for _, form := range []string{"%s", "not %s", "-%s", "+%s", "(%s).lower()", "(%s).upper()", "(%s).strip()"} {
			questions = append(questions, fmt.Sprintf(form, a))
		}
		for _, b := range operands {
			for op := range strings.FieldsSeq("+ - * / // % ** << == != < <= > >= in") {
				questions = append(questions, a+" "+op+" "+b)
			}
			for _, form := range []string{"(%s).replace(%s, '_')", "(%s).startswith(%s)", "(%s).endswith(%s)"} {
				questions = append(questions, fmt.Sprintf(form, a, b))
			}
		}
	}
	claims := map[string]string{}
	for _, question := range questions {
		v, known := parse(question)
		if shown, ok := v.Str(); known && ok {
			claims[question] = shown.Text
		}
	}
	input, _ := json.Marshal(claims)
	command := exec.CommandContext(t.Context(), interpreter, "-X", "utf8", "-c", `import json, math, sys
for code, claim in json.load(sys.stdin).items():
    real = eval(code)
    rounded = isinstance(real, float) and (" ** " in code or " / " in code) and "." in claim
    if str(real) != claim and not (rounded and math.isclose(real, float(claim), rel_tol=1e-15)):
        print(f"{code} is {real}, not {claim}")`)
	command.Stdin = strings.NewReader(string(input))
	if wrong, err := command.CombinedOutput(); err != nil || len(wrong) > 0 || len(claims) < len(questions)/4 {
		t.Errorf("%d claims for %d questions: %v\n%s", len(claims), len(questions), err, wrong)
	}
}

func TestStringsKnowWhereTheyAreSpelt(t *testing.T) {
	const code = `("  a\tb " + 'cd').strip()`
	v, _ := parse(code)
	for part, want := range map[string]string{"a": "a", "\tb": `\tb`, "d": "d", "b c": ""} {
		start, got := strings.Index(v.Text, part), ""
		if at, ok := v.Locate(diag.Span{Start: start, End: start + len(part)}); ok {
			got = code[at.Start:at.End]
		}
		if got != want {
			t.Errorf("%q is spelt %q, want %q", part, got, want)
		}
	}
	for code, want := range map[string]bool{`"id"`: true, `"id".lower()`: true, `"id".upper()`: false, `"i" + "d"`: false} {
		v, _ := parse(code)
		if at, ok := v.Spelling(); ok != want || ok && code[at.Start:at.End] != "id" {
			t.Errorf("%s: got %v, %t", code, at, ok)
		}
	}
}

func TestCollections(t *testing.T) {
	down, _ := Range([]Value{Int(5), Int(-1), Int(-2)}, 10)
	up, _ := Sorted(down, Value.Bare)
	if last, _ := Index(up, Int(-1)); len(up) != 3 || up[0] != Int(1) || last != Int(5) {
		t.Errorf("got %v", up)
	}
	_, long := Range([]Value{Int(11)}, 10)
	_, mixed := Sorted([]Value{Int(1), String("a")}, Value.Bare)
	_, outside := Index(up, Int(3))
	if long || mixed || outside {
		t.Errorf("known: a long range %t, a mixed order %t, an item outside %t", long, mixed, outside)
	}
}
