package declare

import (
	"fmt"
	"strings"
	"testing"
)

func repeated(n int, format string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i, i+1)
	}
	return out.String()
}

// BenchmarkGrowth shows that ten times the input costs about ten times as much.
func BenchmarkGrowth(b *testing.B) {
	for name, project := range map[string]func(n int) sources{
		"columns": func(n int) sources {
			return sources{"m.py": preamble + "class S(TableSchema):\n" + repeated(n, "  c%d: Annotated[int, Range(max=%d)]\n")}
		},
		"values": func(n int) sources {
			return sources{"m.py": preamble + "class S(TableSchema):\n  c: Annotated[int, Range(min=0), Enum(" + repeated(n, "%d, -%d, ") + ")]\n"}
		},
		"models": func(n int) sources {
			return sources{"m.py": preamble + repeated(n, "class S%[1]d(TableSchema):\n  c: int\n@model()\ndef m%[2]d(a=Model('m%[1]d')) -> S%[1]d:\n  return a\n")}
		},
		"files": func(n int) sources {
			files := sources{"base.py": preamble + "class Base(TableSchema):\n  id: int\n"}
			for i := range n {
				files[fmt.Sprintf("m%d.py", i)] = "from base import Base\nclass S(Base):\n  c: int\n"
			}
			return files
		},
	} {
		for _, n := range []int{500, 5000} {
			files := project(n)
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					if problems := files.allProblems(files.program()); problems != "" {
						b.Fatal(problems)
					}
				}
			})
		}
	}
}
