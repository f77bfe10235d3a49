package dbtcontract

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Target is the YAML file in which a table is described, or is to be.
type Target struct {
	// Text is "" for a file that does not exist yet.
	Path, Text string
	// Section is such as models. Entry is zero if the file has none for the table.
	Section, Name string
	Entry         properties.Entry
}

// writer only inserts lines.
type writer struct {
	Target
	listing *pipeline.Listing
	// dashIndent is what a list's dash has beyond its key.
	dashIndent string
	testsKey   string
	edits      []diag.Edit
}

var (
	nestedList  = regexp.MustCompile(`(?m)^( *)\w+: *\r?\n( *)- `)
	oldTestsKey = regexp.MustCompile(`(?m)^ +tests:`)
)

// Write gives the edits that list a table's other columns, with their types and the tests that they are seen to pass,
// and that give a type to each listed column which has none.
func Write(to Target, l *pipeline.Listing, inferred contract.Contract) ([]diag.Edit, error) {
	w := &writer{Target: to, listing: l, dashIndent: "  ", testsKey: "data_tests"}
	if m := nestedList.FindStringSubmatch(to.Text); m != nil {
		w.dashIndent = strings.TrimPrefix(m[2], m[1])
	}
	if oldTestsKey.MatchString(to.Text) && !strings.Contains(to.Text, "data_tests:") {
		w.testsKey = "tests"
	}
	lines, file := w.columns(inferred), properties.Parse(to.Path, to.Text)
	w.addTypes(inferred)
	isPlaced := len(file.Problems) == 0
	switch {
	case lines == nil || !isPlaced:
	case to.Entry.Own != nil:
		isPlaced = w.addItems(to.Entry.Own, "columns", lines)
	default:
		isPlaced = w.addItems(file.Root, to.Section, w.table(to.Name, lines))
	}
	if !isPlaced || len(properties.Parse(to.Path, diag.Apply(to.Text, w.edits)).Problems) > 0 {
		return nil, fmt.Errorf("cannot add lines for %q to %s, which is not valid there or uses brackets or an anchor; write that list with one item to a line", to.Name, to.Path)
	}
	return w.edits, nil
}

// File writes a file that lists one table. source is "" unless the section is sources.
func File(section, source, name string, warehouse pipeline.Warehouse, inferred contract.Contract) string {
	w := &writer{listing: &pipeline.Listing{Warehouse: warehouse}, dashIndent: "  ", testsKey: "data_tests"}
	lines := w.table(name, w.columns(inferred))
	if source != "" {
		lines = append([]string{"- name: " + scalar(source), "  tables:"}, indented("    ", lines)...)
	}
	w.addItems(nil, section, lines)
	return diag.Apply("", w.edits)
}

func (w *writer) table(name string, columns []string) []string {
	return append([]string{"- name: " + scalar(name), "  columns:"}, indented("  "+w.dashIndent, columns)...)
}

// columns gives the lines of those that are not listed.
func (w *writer) columns(inferred contract.Contract) (lines []string) {
	for _, column := range inferred.Columns {
		if w.listing.Column(column.Name) == nil {
			lines = append(lines, w.column(column, len(inferred.PrimaryKey()) == 1)...)
		}
	}
	return lines
}

func (w *writer) column(c contract.Column, isKeyAlone bool) []string {
	lines := []string{"- name: " + scalar(c.Name)}
	if DialectOf(w.listing.Warehouse).Spell(c.Name) != c.Name {
		lines = append(lines, "  quote: true")
	}
	if name := typeName(w.listing.Warehouse, c.Type); name != "" {
		lines = append(lines, "  data_type: "+scalar(name))
	}
	var tests []string
	if !c.Nullable {
		tests = append(tests, "- not_null")
	}
	if c.Has(contract.Unique) || c.Has(contract.PrimaryKey) && isKeyAlone {
		tests = append(tests, "- unique")
	}
	if tests != nil {
		lines = append(append(lines, "  "+w.testsKey+":"), indented("  "+w.dashIndent, tests)...)
	}
	return lines
}

// addTypes leaves alone a column that other tables or versions may share.
func (w *writer) addTypes(inferred contract.Contract) {
	for _, item := range w.Entry.Own.Get("columns").List() {
		name, _ := item.Pair("name")
		_, hasType := item.Pair("data_type")
		i := slices.IndexFunc(inferred.Columns, func(c contract.Column) bool { return sql.SameName(c.Name, name.Value.String()) })
		if i < 0 || hasType || !item.Block || !name.Value.Exact || name.Key.At.Start < item.At.Start {
			continue
		}
		if typed := typeName(w.listing.Warehouse, inferred.Columns[i].Type); typed != "" {
			w.insert(lineEnd(w.Text, name.Value.At.End), w.columnOf(name.Key), []string{"data_type: " + scalar(typed)})
		}
	}
}

// addItems adds to the list under a mapping's key, and reports whether it could. A nil mapping is an empty file.
func (w *writer) addItems(mapping *properties.Node, key string, lines []string) bool {
	pair, hasKey := mapping.Pair(key)
	keyed := append([]string{key + ":"}, indented(w.dashIndent, lines)...)
	switch {
	case mapping == nil:
		w.insert(len(w.Text), 0, append([]string{"version: 2", ""}, keyed...))
	case !mapping.Block || len(mapping.Pairs) == 0 || hasKey && pair.Key.At.Start < mapping.At.Start:
		return false
	case !hasKey:
		column := w.columnOf(mapping.Pairs[0].Key)
		w.insert(w.endOf(mapping, column), column, keyed)
	case pair.Value == nil:
		w.insert(lineEnd(w.Text, pair.Key.At.End), w.columnOf(pair.Key), indented(w.dashIndent, lines))
	case !pair.Value.Block || pair.Value.At.Start < pair.Key.At.Start:
		return false
	default:
		column := w.columnOf(pair.Value)
		w.insert(w.endOf(pair.Value, column), column, lines)
	}
	return true
}

func (w *writer) columnOf(n *properties.Node) int {
	before := w.Text[:n.At.Start]
	return len(strings.TrimRight(strings.TrimPrefix(before[strings.LastIndexByte(before, '\n')+1:], diag.BOM), `"'`))
}

// endOf gives the end of a node's last line. Blank lines, and comments that are not indented past column, belong to what follows.
func (w *writer) endOf(n *properties.Node, column int) int {
	end := len(w.Text)
	if n.Next < end {
		end = strings.LastIndexByte(w.Text[:n.Next], '\n') + 1
	}
	for end > n.At.Start {
		start := strings.LastIndexByte(w.Text[:end-1], '\n') + 1
		line := strings.TrimSpace(w.Text[start:end])
		depth := strings.Index(w.Text[start:end], line)
		if line != "" && (depth > column || line != "-" && line != "..." && line[0] != '#') {
			break
		}
		end = start
	}
	return end
}

// lineEnd gives the start of the next line.
func lineEnd(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}

func (w *writer) insert(offset, column int, lines []string) {
	text := strings.Join(indented(strings.Repeat(" ", column), lines), "\n") + "\n"
	if offset > 0 && w.Text[offset-1] != '\n' {
		text = "\n" + strings.TrimSuffix(text, "\n")
	}
	if strings.Contains(w.Text, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	w.edits = append(w.edits, diag.Insert(w.Path, offset, text))
}

func indented(by string, lines []string) []string {
	moved := make([]string, len(lines))
	for i, line := range lines {
		moved[i] = by + line
	}
	return moved
}

var (
	plainScalar  = regexp.MustCompile(`^[A-Za-z_]([\w(), \[\]<>]*[\w)\]>])?$`)
	specialWords = strings.Fields("true false yes no on off null")
)

// scalar writes a string as YAML.
func scalar(text string) string {
	if plainScalar.MatchString(text) && !slices.Contains(specialWords, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(text)
}
