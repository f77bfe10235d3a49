// Package rewrite writes contracts into a project's files, each in that file's own spelling.
// It gives edits, and changes nothing.
package rewrite

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/python"
)

const (
	// schemasFile takes the classes that belong to no Python model.
	schemasFile = "schemas.py"
	// printed is the name of a Python file that no project has.
	printed = "/.py"
)

// writer writes contracts for one file, in that file's own spelling.
type writer struct {
	sources             *front.Sources
	path, text, newline string
	indent, directive   string
	// imported maps a dotted name to how the file spells it. importsEnd is where to add more.
	imported   map[string]string
	importsEnd int
	// present are the imports at the top of the file, and missing those to add.
	present, missing []importLine
	// lists has the first "from" import of each module, and extended the names to add to those.
	lists    map[string]*python.ImportFrom
	extended map[string][]string
	// classes are those written so far, each before its first use.
	classes []string
	taken   map[string]bool
	// structs takes the classes that a SQL file cannot hold.
	structs *writer
}

var firstIndent = regexp.MustCompile(`:\r?\n(\t| +)\S`)

func newWriter(s *front.Sources, path string) *writer {
	w := &writer{sources: s, path: path, newline: "\n", indent: "    ", imported: map[string]string{}, taken: map[string]bool{}}
	w.lists, w.extended = map[string]*python.ImportFrom{}, map[string][]string{}
	w.text, _ = s.Text(path)
	w.importsEnd = len(w.text) - len(strings.TrimPrefix(w.text, diag.BOM))
	if strings.Contains(w.text, "\r\n") {
		w.newline = "\r\n"
	}
	if s.LanguageOf(path) != source.Python {
		w.directive = "-- lakepact: "
		if s.Project.Bauplan {
			w.directive = "-- bauplan: "
		}
		return w
	}
	if match := firstIndent.FindStringSubmatch(w.text); match != nil {
		w.indent = match[1]
	}
	if f := s.File(path); f != nil && f.Module != nil {
		w.readImports(f.Module())
	} else {
		w.readImports(python.Parse(w.text))
	}
	return w
}

// isInUse counts the schemas of other files too, since SQL and the project file name a schema without its module.
func (w *writer) isInUse(name string) bool {
	return w.taken[name] || len(w.sources.Schemas[name]) > 0 && w.path != printed
}

// fresh gives a module-level name that is not in use.
func (w *writer) fresh(name string) string {
	chosen := name
	for n := 2; w.isInUse(chosen); n++ {
		chosen = name + strconv.Itoa(n)
	}
	w.taken[chosen] = true
	return chosen
}

var (
	words          = regexp.MustCompile(`[\pL\d]+`)
	plainName      = regexp.MustCompile(`^\pL[\pL\p{Mn}\p{Mc}\p{Nd}_]*$`)
	notInAttribute = regexp.MustCompile(`[^\pL\p{Mn}\p{Mc}\p{Nd}]+`)
	keywords       = strings.Fields(`False None True and as assert async await break class continue def del elif else except
		finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`)
)

func className(name string) string {
	var b strings.Builder
	for _, word := range words.FindAllString(name, -1) {
		letters := []rune(word)
		b.WriteString(string(unicode.ToUpper(letters[0])) + string(letters[1:]))
	}
	if class := b.String(); class != "" && !unicode.IsDigit([]rune(class)[0]) && !slices.Contains(keywords, class) {
		return class
	}
	return "Table" + b.String()
}

// attribute gives a column a Python name that none of the others has.
// Python reads a name in its NFKC form, so only that form stands for itself.
func attribute(name string, others []string) string {
	if plainName.MatchString(name) && norm.NFKC.IsNormalString(name) && !slices.Contains(keywords, name) {
		return name
	}
	chosen := strings.Trim(notInAttribute.ReplaceAllString(strings.ToLower(norm.NFKC.String(name)), "_"), "_")
	if !plainName.MatchString(chosen) {
		chosen = strings.TrimSuffix("column_"+chosen, "_")
	}
	for slices.Contains(keywords, chosen) || slices.Contains(others, chosen) {
		chosen += "_"
	}
	return chosen
}

// ours stands before each of Lakepact's names until it is spelled. No quoted text holds it.
const ours = "\x00"

var oursNamed = regexp.MustCompile(ours + `\w+`)

// column writes a column's declaration. Its attribute's name is none of the others.
func (w *writer) column(c contract.Column, others []string) string {
	var markers []string
	name := attribute(c.Name, others)
	if name != c.Name {
		markers = append(markers, fmt.Sprintf("%sName(%q)", ours, c.Name))
	}
	if c.Doc != "" {
		markers = append(markers, fmt.Sprintf("%sDoc(%q)", ours, c.Doc))
	}
	annotation := c.Annotation(ours, func(nested contract.Column) string {
		return cmp.Or(w.structs, w).class(nested.Name, contract.Contract{Columns: nested.Type.Fields})
	}, markers...)
	annotation = oursNamed.ReplaceAllStringFunc(annotation, func(name string) string { return w.own(name[len(ours):]) })
	if strings.Contains(annotation, "Annotated[") {
		annotation = strings.ReplaceAll(annotation, "Annotated[", w.annotated()+"[")
	}
	if w.directive != "" {
		return w.directive + "column " + name + ": " + annotation
	}
	return name + ": " + annotation
}

func (w *writer) columns(columns []contract.Column) []string {
	others := contract.Contract{Columns: columns}.Names()
	lines := make([]string, len(columns))
	for i, c := range columns {
		lines[i] = w.column(c, others)
		others = append(others, attribute(c.Name, others))
	}
	return lines
}

// class writes a TableSchema into w.classes, and returns its name.
func (w *writer) class(name string, c contract.Contract) string {
	name = w.fresh(className(name))
	head := "class " + name + "(" + w.own("TableSchema")
	if c.AllowExtra {
		head += `, extra="allow"`
	}
	body := w.columns(c.Columns)
	if c.Doc != "" {
		body = slices.Insert(body, 0, `""`+strconv.Quote(c.Doc)+`""`+w.newline)
	}
	if len(body) == 0 {
		body = []string{"pass"}
	}
	w.classes = append(w.classes, head+"):"+w.newline+w.indent+strings.Join(body, w.newline+w.indent)+w.newline)
	return name
}

// appended gives the edits that put the written classes at the end of the file.
func (w *writer) appended() []diag.Edit {
	if len(w.classes) == 0 {
		return nil
	}
	gap := w.newline + w.newline
	return append(w.imports(), diag.Insert(w.path, len(w.text), gap+strings.Join(w.classes, gap)))
}
