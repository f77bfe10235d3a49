package validator

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
)

// BenchmarkKey judges a primary key on 6M rows: two integer columns or one of text, in order or shuffled.
func BenchmarkKey(b *testing.B) {
	const rows = 6_000_000
	for _, order := range []string{"ascending", "shuffled"} {
		orders, lines := make([]int64, rows), make([]int64, rows)
		for i, n := range rand.New(rand.NewPCG(1, 2)).Perm(rows) {
			if order == "ascending" {
				n = i
			}
			orders[i], lines[i] = int64(n/4*4), int64(n%4)
		}
		var a arena
		pair := []arrow.Array{a.build(int64s, rows, nil, buffersOf(orders)), a.build(int64s, rows, nil, buffersOf(lines))}
		judge := func(b *testing.B, columns ...arrow.Array) {
			c := table(ColumnsOf(oneBatch(columns...).Schema())...)
			for i := range c.Columns {
				c.Columns[i].Constraints = append(c.Columns[i].Constraints, primaryKey)
			}
			for b.Loop() {
				if report, err := Validate(b.Context(), c, oneBatch(columns...), Options{}); err != nil || report.Failed() {
					b.Fatal(report, err)
				}
			}
		}
		b.Run(order+"/pair", func(b *testing.B) { judge(b, pair...) })
		b.Run(order+"/text", func(b *testing.B) {
			text, _ := a.concatenate(arrow.BinaryTypes.String, rows, nil, func(i int) string { return fmt.Sprintf("order-%014d", orders[i]+lines[i]) })
			judge(b, text)
		})
	}
}
