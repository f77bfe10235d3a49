package datafile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// The layout is judged on the top of a file; the rest must then conform to it.
const (
	layoutRows  = 200
	layoutBytes = 4 << 20
	titleRows   = 50
)

// separators are those that are detected, in order of preference.
const separators = "\t;|,"

// A layout says where a CSV file's table is.
type layout struct {
	dialect
	skipped int // lines above the table
	width   int // how many fields most rows have
	header  bool
	typed   bool     // the header has a label above numbers or dates, so no row of data can equal it
	names   []string // empty where the header has a blank
}

// A sample is the top of a file, split at one delimiter, without its empty rows.
type sample struct {
	dialect
	rows       []record
	afterGap   []bool // the row follows an empty one
	width      int    // the table's number of fields
	regular    int    // how many rows have that width
	wellQuoted int    // how many of those have no quote in the middle of a field
	err        error
}

func detectLayout(ctx context.Context, in *input, opts Options) (layout, error) {
	candidates, skip := []byte(separators), 0
	if opts.skipRows != nil {
		skip = *opts.skipRows
	}
	if top := takeSample(ctx, in, dialectOf(opts, 0), 0); len(top.rows) > 0 && top.rows[0].line == 1 {
		if hint := strings.ToLower(top.rows[0].fields[0]); len(hint) == 5 && strings.HasPrefix(hint, "sep=") {
			candidates, skip = []byte{hint[4]}, max(skip, 1)
		}
	}
	if opts.delimiter != 0 {
		candidates = []byte{opts.delimiter}
	}
	candidates = slices.DeleteFunc(candidates, func(mark byte) bool { return mark == opts.quote || mark == opts.escape })
	if len(candidates) == 0 {
		return layout{}, errors.New("its separator cannot be its quote or its escape as well")
	}
	var best sample
	for _, delimiter := range candidates {
		s := takeSample(ctx, in, dialectOf(opts, delimiter), skip)
		if len(s.rows) == 0 && errors.Is(s.err, errTooWide) {
			return layout{}, s.err
		}
		if best.delimiter == 0 || s.isBetterThan(best) {
			best = s
		}
	}
	if len(candidates) > 1 && best.isOneColumn() {
		best = takeSample(ctx, in, dialectOf(opts, 0), skip)
	}
	if len(best.rows) == 0 {
		if best.err != nil {
			return layout{}, best.err
		}
		return layout{}, errors.New("the file is empty")
	}
	return best.layout(opts)
}

// takeSample with the delimiter 0 takes each line for one field.
func takeSample(ctx context.Context, in *input, d dialect, skip int) sample {
	s := sample{dialect: d}
	records, closer, err := in.openRecords(ctx, d, skip)
	if err != nil {
		s.err = err
		return s
	}
	defer closeReader(closer)
	widths, gap := map[int]int{}, false
	for size := 0; len(s.rows) < layoutRows && size < layoutBytes; {
		row, err := records.next(nil)
		if err != nil {
			if !errors.Is(err, io.EOF) {
				s.err = err
			}
			break
		}
		if row.filled() == 0 {
			gap = true
			continue
		}
		s.rows, s.afterGap, gap = append(s.rows, row), append(s.afterGap, gap), false
		widths[len(row.fields)]++
		size += len(records.lines.bytes())
	}
	// A width that repeats outweighs one broken row, and a wide table outweighs a long preamble.
	weight := func(width int) []int { return []int{min(widths[width], 2), widths[width] * width, width} }
	for width := range widths {
		if width > 1 && (s.width == 0 || slices.Compare(weight(width), weight(s.width)) > 0) {
			s.width, s.regular = width, widths[width]
		}
	}
	for _, row := range s.rows {
		if len(row.fields) == s.width && !row.strayQuote {
			s.wellQuoted++
		}
	}
	s.width = max(s.width, 1)
	return s
}

// isBetterThan prefers the delimiter that splits more rows alike. On a tie the earlier candidate stays, since commas
// occur inside text and numbers far more often than tabs and semicolons do.
func (s sample) isBetterThan(other sample) bool {
	if s.explainsQuotes() != other.explainsQuotes() {
		return s.explainsQuotes()
	}
	if order := cmp.Or(cmp.Compare(s.wellQuoted, other.wellQuoted), cmp.Compare(s.regular, other.regular)); order != 0 {
		return order > 0
	}
	return s.regular > 0 && s.width > 2*other.width
}

// explainsQuotes holds when all rows split alike and some span lines, which another delimiter would count as more rows.
func (s sample) explainsQuotes() bool {
	return s.err == nil && s.wellQuoted == len(s.rows) && slices.ContainsFunc(s.rows, func(row record) bool {
		return slices.ContainsFunc(row.fields, func(field string) bool { return strings.ContainsAny(field, "\r\n") })
	})
}

// isOneColumn holds when the delimiter appears only inside the values of a single column.
func (s sample) isOneColumn() bool {
	if s.width == 1 {
		return true
	}
	if len(s.rows[0].fields) > 1 {
		return false
	}
	if s.delimiter != ',' {
		return 2*s.regular < len(s.rows)-1
	}
	return !slices.ContainsFunc(s.rows[1:], func(row record) bool {
		_, ok := parseNumber(strings.Join(row.fields, ","), ',')
		return !ok
	})
}

func (s sample) layout(opts Options) (layout, error) {
	top := 0
	if opts.skipRows == nil {
		var err error
		if top, err = s.findTable(); err != nil {
			return layout{}, err
		}
	}
	first := s.rows[top]
	l := layout{dialect: s.dialect, skipped: first.line - 1, header: opts.header != "no", names: make([]string, len(first.fields))}
	l.width, l.typed = s.width, s.hasLabel(top)
	if opts.header == "" && s.looksLikeData(top) {
		return l, lineError(first.line, "the first row looks like data, not like column names; say which with %s or --header yes",
			advice("header", "no"))
	}
	if l.header {
		for i, name := range first.fields {
			l.names[i] = strings.TrimSpace(name)
		}
	}
	if slices.ContainsFunc(l.names, func(name string) bool { return strings.ContainsRune(name, 0) }) {
		return l, errors.New("it is not CSV, JSON Lines, Parquet or Arrow IPC")
	}
	return l, nil
}

// findTable returns the row at which the table starts, below any titles and export details.
func (s sample) findTable() (int, error) {
	if s.width == 1 {
		if len(s.rows) > 2 && s.afterGap[1] && !s.afterGap[2] && s.hasLabel(1) {
			return 1, nil
		}
		return 0, nil
	}
	used := s.usedColumns()
	top := slices.IndexFunc(s.rows, func(row record) bool { return !s.isTitle(row, used) })
	if top < 0 || top > titleRows {
		return 0, nil
	}
	if !allText(s.rows[top]) && !s.hasLabel(top) {
		// Export details can be as wide as the table, which then starts after a gap.
		for i := top + 1; i < min(len(s.rows), titleRows); i++ {
			if s.afterGap[i] && allText(s.rows[i]) && !s.isTitle(s.rows[i], used) && s.hasLabel(i) {
				return i, nil
			}
		}
		// This row is data, so a sparse or short row above it is the header.
		for top > 0 && !s.afterGap[top] && (top == 1 || s.rows[top-1].filled() > 1 || len(s.rows[top-1].fields) == s.width) {
			top--
		}
		return top, nil
	}
	if top == 0 || s.afterGap[top] || s.hasLabel(top) || s.rows[top-1].filled() == 1 && used > 2 {
		return top, nil
	}
	if len(s.rows[0].fields) < s.width && 2*s.regular < len(s.rows) {
		return 0, nil // the wide rows are the exception, and will be refused as broken
	}
	return 0, lineError(s.rows[0].line, "either this line or line %d is the header; say how many lines precede it with %s or --skip-rows 0%s",
		s.rows[top].line, advice("skip_rows", strconv.Itoa(s.rows[top].line-1)), s.otherDialect(s.rows[0]))
}

func (s sample) usedColumns() int {
	used := make([]bool, s.width)
	n := 0
	for _, row := range s.rows {
		for i, field := range row.fields {
			if len(row.fields) == s.width && field != "" && !used[i] {
				used[i] = true
				n++
			}
		}
	}
	return n
}

func (s sample) isTitle(row record, used int) bool {
	filled := row.filled()
	if filled >= used || filled == used-1 && row.fields[0] == "" {
		return false // the second is a data frame's unnamed index
	}
	return len(row.fields) < s.width || 2*filled <= used
}

func allText(row record) bool {
	return !slices.ContainsFunc(row.fields, func(field string) bool { return field != "" && familyOf(field) != textual })
}

// familyBelow is the kind of value that most of a column holds under a row.
func (s sample) familyBelow(row, column int) family {
	var counts [families]int
	for _, r := range s.rows[row+1 : min(len(s.rows), row+21)] {
		if column < len(r.fields) && r.fields[column] != "" && !isMissingWord(r.fields[column]) {
			counts[familyOf(r.fields[column])]++
		}
	}
	return family(slices.Index(counts[:], slices.Max(counts[:])))
}

// hasLabel holds when a row has a label above a column of numbers, dates or truth values.
func (s sample) hasLabel(row int) bool {
	for i, field := range s.rows[row].fields {
		if below := s.familyBelow(row, i); field != "" && !isMissingWord(field) && below > textual && familyOf(field) != below {
			return true
		}
	}
	return false
}

// looksLikeData holds when a row has values of the kind below them. Years and counters are common as names.
func (s sample) looksLikeData(row int) bool {
	if s.hasLabel(row) {
		return false
	}
	fields := s.rows[row].fields
	labels, others := 0, 0
	for i, field := range fields {
		if kind := familyOf(field); field == "" || kind == textual || kind != s.familyBelow(row, i) {
			continue
		}
		n, err := strconv.Atoi(field)
		if err == nil && i > 0 && (n >= 1900 && n <= 2100 || fields[i-1] == strconv.Itoa(n-1)) {
			labels++
		} else {
			others++
		}
	}
	return others > 1 || others == 1 && labels < 2
}

// openRecords reads records from below the skipped lines.
func (in *input) openRecords(ctx context.Context, d dialect, skip int) (*recordReader, io.Closer, error) {
	text, err := in.openText()
	if err != nil {
		return nil, nil, err
	}
	d.delimiter = cmp.Or(d.delimiter, noMark)
	lines := newLineReader(ctx, text)
	for lines.number < skip {
		if !lines.scan() {
			break
		}
	}
	return &recordReader{lines: lines, dialect: d}, text, nil
}

func (l layout) describe() []string {
	var facts []string
	switch l.delimiter {
	case 0, ',':
	case '\t':
		facts = append(facts, "separated by tabs")
	default:
		facts = append(facts, fmt.Sprintf("separated by %q", string(l.delimiter)))
	}
	if l.skipped > 0 {
		facts = append(facts, count(int64(l.skipped), "line")+" above the table skipped")
	}
	return facts
}

func count(n int64, noun string) string {
	return fmt.Sprint(n, " ", english.PluralWord(int(n), noun, ""))
}
