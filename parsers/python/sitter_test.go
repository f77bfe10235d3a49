package python

import (
	"reflect"
	"testing"
)

// convertsAlike reports whether a text parses, and gives the same statements with its runs of spaces and without them.
func convertsAlike(text string, b *buffers) bool {
	p := newParser(text, 0)
	p.lines()
	whole, wholeStarts := concrete(p.code, 0)
	short, shortStarts := b.shortened(p.code, 0)
	if whole.broken || short.broken {
		return false
	}
	return reflect.DeepEqual(wholeStarts, shortStarts) && reflect.DeepEqual(p.block(whole), p.block(short))
}

func TestShorteningSpacesMovesNoSpan(t *testing.T) {
	var b buffers
	for _, text := range []string{
		"def f(a,   b   =   1):   # why\n    \"\"\"A long\n    text.\"\"\"   \n\n    # alone\n    return   [a,\n       b]   \n",
		"if a:\n\t  if b:\n\t    c  =  f'{d}   '   'e'\n\t  else:   pass\r\nx = 1   ",
		"a = '    '",
		"",
	} {
		if !convertsAlike(text, &b) {
			t.Errorf("%q is read otherwise", text)
		}
	}
}
