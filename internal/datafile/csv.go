package datafile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/colname"
)

// A csvFile is a CSV file of which every row has been seen.
type csvFile struct {
	*input
	layout
	missing    map[string]bool
	keepsEmpty bool
	emptyText  bool // "" is the empty string in a text column
	quoting    quoting
	hints      hints

	columns     []*textColumn // by position; nil where there is neither a name nor a value
	rows        int64
	lastLine    int  // where the last row of data starts
	totalsAbove bool // a row named "Total" stood among the data

	emptyRows, repeatedHeaders, footerRows int64
}

// A textColumn is the values of one column of one file, and how they are spelled.
type textColumn struct {
	name string
	guess
	spelling
	emptyTexts int64 // how many of the empty fields are text, if the column is
	quotedNull int   // the first line where "" is read as null
}

func surveyCSV(ctx context.Context, in *input, declared []contract.Column, opts Options) (*csvFile, error) {
	if err := in.detectEncoding(ctx, opts.encoding); err != nil {
		return nil, err
	}
	l, err := detectLayout(ctx, in, opts)
	if err != nil {
		return nil, err
	}
	f := &csvFile{input: in, layout: l, missing: map[string]bool{}, keepsEmpty: opts.keepsEmpty}
	for _, text := range opts.missing {
		f.missing[text] = true
	}
	f.emptyText = opts.emptyText && !f.missing[""]
	byName := colname.Index(declared)
	if len(declared) > len(l.names) {
		declared = slices.DeleteFunc(slices.Clone(declared), func(column contract.Column) bool { return in.hasFolder(column.Name) })
	}
	for _, name := range l.columnNames(declared, byName) {
		isText := byName[name].Type.Kind == contract.String
		f.columns = append(f.columns, &textColumn{name: name, guess: guess{stated: opts.dateOrder, isText: isText}})
	}
	if err := f.survey(ctx, opts.skipFooter); err != nil {
		return nil, err
	}
	for i, column := range f.columns {
		if l.header && l.names[i] == "" && column.empty == f.rows {
			f.columns[i] = nil
		}
	}
	return f, nil
}

// columnNames fills the header's blanks and numbers its repeats. Without a header, a contract names the columns.
// SQL ignores case, so a name in another case is a repeat, unless it is declared.
func (l layout) columnNames(declared []contract.Column, byName map[string]contract.Column) []string {
	names, taken, last := slices.Clone(l.names), map[string]bool{}, map[string]int{}
	for _, name := range names {
		taken[strings.ToLower(name)] = true
	}
	given := map[string]bool{}
	for i, name := range names {
		switch {
		case !l.header && i < len(declared):
			name = declared[i].Name
		case name == "":
			name = "column" + strconv.Itoa(i+1)
			if taken[name] {
				last[name] = max(last[name], 1)
			}
		}
		names[i] = name
		key := strings.ToLower(name)
		_, isDeclared := byName[name]
		if isDeclared && l.names[i] != "" && !given[name] {
			last[key] = 0
		}
		for last[key]++; last[key] > 1; last[key]++ {
			names[i] = name + "_" + strconv.Itoa(last[key])
			if !taken[strings.ToLower(names[i])] {
				break
			}
		}
		taken[strings.ToLower(names[i])], given[names[i]] = true, true
	}
	return names
}

// A row is a record below the header that is not empty.
type row struct {
	record
	afterGap bool
}

// scan visits the rows until visit returns false. A row's fields are valid only during its visit.
func (f *csvFile) scan(ctx context.Context, visit func(row) (bool, error)) error {
	records, closer, err := f.openRecords(ctx, f.dialect, f.skipped)
	if err != nil {
		return err
	}
	defer closeReader(closer)
	var r row
	if f.header {
		r.record, err = records.next(nil)
		if err == nil {
			f.observeHeader(r.record)
		}
	}
	f.emptyRows, f.repeatedHeaders = 0, 0
	for more := true; more && err == nil; {
		if r.record, err = records.next(r.fields); err != nil {
			break
		}
		switch {
		case f.isEmpty(r):
			if len(r.fields) == len(f.names) {
				f.hints.emptyRow = cmp.Or(f.hints.emptyRow, r.line)
			}
			f.emptyRows++
			r.afterGap = true
		case f.header && len(f.names) > 1 && f.typed && slices.Equal(r.fields, f.names):
			f.repeatedHeaders++
		default:
			more, err = visit(r)
			r.afterGap = false
		}
	}
	if errors.Is(err, io.EOF) {
		f.quoting = records.seen
		return nil
	}
	return err
}

func (f *csvFile) isEmpty(r row) bool {
	if r.filled() > 0 {
		return false
	}
	isRow := f.keepsEmpty || f.emptyText && len(r.emptyTexts) > 0 || r.quoted && len(f.names) == 1
	return !isRow || len(r.fields) != len(f.names) && len(f.names) > 1
}

// survey holds back the rows that may be a footer until a row of data follows them.
func (f *csvFile) survey(ctx context.Context, skipFooter *int) error {
	var held []row
	err := f.scan(ctx, func(r row) (bool, error) {
		keep := 0
		if skipFooter != nil {
			keep = *skipFooter
		} else if f.rows > 0 && (isTotal(r) || f.isNote(r) && (r.afterGap || len(held) > 0)) {
			keep = min(len(held)+1, titleRows)
		}
		if keep > 0 {
			r.fields = slices.Clone(r.fields)
		} else if len(held) == 0 {
			return true, f.observe(r)
		}
		for held = append(held, r); len(held) > keep; held = held[1:] {
			if err := f.observe(held[0]); err != nil {
				return false, err
			}
		}
		return true, nil
	})
	if err != nil {
		return err
	}
	if skipFooter == nil && slices.ContainsFunc(held, isTotal) {
		return f.checkTotal(held)
	}
	f.footerRows = int64(len(held))
	return nil
}

var totalLabel = regexp.MustCompile(`(?i)^((grand |sub)?totals?|totale?|totaal|sum|summe|gesamt(summe)?):?$`)

func isTotal(r row) bool {
	i := slices.IndexFunc(r.fields, func(field string) bool { return field != "" })
	return i >= 0 && len(r.fields[i]) <= len("grand totals:") && strings.Contains("tTsSgG", r.fields[i][:1]) && totalLabel.MatchString(r.fields[i])
}

// isNote holds for a line of prose under a table. In a full row it must be several words, or a label among numbers.
func (f *csvFile) isNote(r row) bool {
	if len(f.names) == 1 || r.fields[0] == "" || r.filled() > 1 && len(r.fields) >= len(f.names) || familyOf(r.fields[0]) != textual {
		return false
	}
	return strings.Count(r.fields[0], " ") >= 2 || strings.Contains(r.fields[0], ": ") || f.columns[0].likeliest() != textual
}

// checkTotal refuses to guess whether a last row named "Total" is data, unless the name also occurs above.
func (f *csvFile) checkTotal(held []row) error {
	if !f.totalsAbove {
		return lineError(held[0].line, "this looks like a total, not like data; leave it out with %s, or keep it with --skip-footer 0",
			advice("skip_footer", strconv.Itoa(len(held))))
	}
	for _, r := range held {
		if err := f.observe(r); err != nil {
			return err
		}
	}
	return nil
}

func (f *csvFile) observe(r row) error {
	if !f.fits(r.record) {
		return lineError(r.line, "the row has %s, but the table has %s; mend the row, quoting any value that holds the separator, "+
			"or if it is a footer leave it out with %s%s",
			count(int64(len(r.fields)), "field"), count(int64(len(f.names)), "column"), advice("skip_footer", "N"), f.optionHint(r.record))
	}
	f.rows++
	f.lastLine = r.line
	f.totalsAbove = f.totalsAbove || isTotal(r)
	for i, column := range f.columns {
		column.observe(f.field(r, i), r.line)
	}
	for _, i := range r.emptyTexts {
		switch {
		case i >= len(f.columns), f.missing[""]:
		case f.emptyText:
			f.columns[i].emptyTexts++
		default:
			f.columns[i].quotedNull = cmp.Or(f.columns[i].quotedNull, r.line)
		}
	}
	f.observeDialect(r.record)
	return nil
}

// optionHint also looks at the header, since a comment that was taken for it makes every row seem broken.
func (f *csvFile) optionHint(r record) string {
	return cmp.Or(f.otherDialect(r), f.otherDialect(record{fields: f.names}))
}

// fits lets a row differ from the header only by a separator at the end of every line.
func (f *csvFile) fits(r record) bool {
	filled := func(field string) bool { return field != "" }
	if n := len(r.fields); n < len(f.names) {
		return f.header && !slices.ContainsFunc(f.names[n:], filled)
	}
	return len(r.fields) == len(f.names) || len(r.fields) == f.width && !slices.ContainsFunc(r.fields[len(f.names):], filled)
}

// field returns "" for a null.
func (f *csvFile) field(r row, i int) string {
	if i >= len(r.fields) || len(f.missing) > 0 && f.missing[r.fields[i]] {
		return ""
	}
	return r.fields[i]
}

func (f *csvFile) describe() []string {
	facts := append(f.input.describe(), f.layout.describe()...)
	for i, column := range f.columns {
		if column != nil && f.header && column.name != f.names[i] {
			facts = append(facts, fmt.Sprintf("column %d named %q", i+1, column.name))
		}
	}
	for _, skipped := range []struct {
		n    int64
		noun string
	}{{f.quoting.comments, "comment"}, {f.emptyRows, "empty row"}, {f.repeatedHeaders, "repeated header"}, {f.footerRows, "footer row"}} {
		if skipped.n > 0 {
			facts = append(facts, count(skipped.n, skipped.noun)+" skipped")
		}
	}
	return facts
}
