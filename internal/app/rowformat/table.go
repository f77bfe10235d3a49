package rowformat

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/lakepact/lakepact/contract"
)

const (
	// The first rows set the columns' widths, so that a long result still streams.
	measuredRows = 1000
	// A longer value is shown whole, but does not widen its column for the others.
	widestColumn = 60
)

type tablePrinter struct {
	out     *bufio.Writer
	columns []contract.Column
	widths  []int
	held    [][]string
	rows    int
}

func newTablePrinter(out *bufio.Writer, columns []contract.Column) *tablePrinter {
	return &tablePrinter{out: out, columns: columns, held: [][]string{shown(header(columns))}}
}

func (p *tablePrinter) row(cells []cell) {
	p.rows++
	if p.widths != nil {
		p.line(shown(cells))
		return
	}
	p.held = append(p.held, shown(cells))
	if p.rows == measuredRows {
		p.release()
	}
}

func (p *tablePrinter) release() {
	p.widths = make([]int, len(p.columns))
	rule := make([]string, len(p.columns))
	for i := range p.widths {
		for _, row := range p.held {
			p.widths[i] = max(p.widths[i], min(widthOf(row[i]), widestColumn))
		}
		rule[i] = strings.Repeat("-", p.widths[i])
	}
	p.line(p.held[0])
	p.line(rule)
	for _, row := range p.held[1:] {
		p.line(row)
	}
	p.held = nil
}

func (p *tablePrinter) line(texts []string) {
	for i, text := range texts {
		padding := strings.Repeat(" ", max(0, p.widths[i]-widthOf(text)))
		if p.columns[i].Type.Kind.IsNumber() {
			texts[i] = padding + text
		} else if i < len(texts)-1 {
			texts[i] = text + padding
		}
	}
	_, _ = p.out.WriteString(strings.Join(texts, "  ") + "\n") // Flush reports the error
}

func (p *tablePrinter) end() {
	if p.widths == nil {
		p.release()
	}
	if p.rows != 1 {
		_, _ = fmt.Fprintf(p.out, "(%d rows)\n", p.rows)
	}
}

// shown escapes control characters, which would break the layout or steer the terminal.
func shown(cells []cell) []string {
	texts := make([]string, len(cells))
	for i, c := range cells {
		var b strings.Builder
		for _, r := range c.text {
			if unicode.IsControl(r) {
				b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
			} else {
				b.WriteRune(r)
			}
		}
		texts[i] = b.String()
		if c.null {
			texts[i] = "NULL"
		}
	}
	return texts
}

func widthOf(text string) (columns int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		case !unicode.Is(unicode.Mn, r):
			columns++
		}
	}
	return columns
}
