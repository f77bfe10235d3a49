// Package lineagepage writes a project's lineage as one HTML page that needs no
// network.
package lineagepage

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/lakepact/lakepact/contract"
)

// Page is everything that the page shows.
type Page struct {
	Title  string  `json:"title"`
	Ref    string  `json:"ref,omitempty"`
	Tables []Table `json:"tables,omitempty"`
	// Focus is the table, and perhaps the column, that is selected at first.
	Focus contract.ColumnRef `json:"focus"`
	// Downstream opens the page on what the selection reaches.
	Downstream bool `json:"downstream,omitempty"`
	// Problems are those that belong to no table.
	Problems []Problem `json:"problems,omitempty"`
}

// Kind says what makes a table.
type Kind string

// The kinds of table.
const (
	Source      Kind = "source"
	SQL         Kind = "sql"
	Python      Kind = "python"
	Expectation Kind = "expectation"
)

// Table is a model or a source table. One that is only named by an edge is
// drawn as a source.
type Table struct {
	// Name is "namespace.name".
	Name     string `json:"name"`
	Kind     Kind   `json:"kind"`
	Doc      string `json:"doc,omitempty"`
	Schema   string `json:"schema,omitempty"`
	Place    string `json:"place,omitempty"`
	Strategy string `json:"strategy,omitempty"`
	// Files are those that a source is read from, and Project is the one that published it.
	Files   []string `json:"files,omitempty"`
	Project string   `json:"project,omitempty"`
	// Inputs names the tables that this one reads.
	Inputs []string `json:"inputs,omitempty"`
	// Needs are the columns that it needs in any way, and MayNeed the inputs of which it may need any.
	Needs   []contract.ColumnRef `json:"needs,omitempty"`
	MayNeed []string             `json:"mayNeed,omitempty"`
	Columns []Column             `json:"columns,omitempty"`
	// Open means that there may be more columns, and Partial that its contract allows more than it declares.
	Open    bool `json:"open,omitempty"`
	Partial bool `json:"partial,omitempty"`
	// Untraced means that its code could not be followed in full. Why may give the reason.
	Untraced bool   `json:"untraced,omitempty"`
	Why      string `json:"why,omitempty"`
	// Grain is a sentence.
	Grain    string           `json:"grain,omitempty"`
	MinRows  int64            `json:"minRows,omitempty"`
	Checks   []contract.Check `json:"checks,omitempty"`
	Tests    []Test           `json:"tests,omitempty"`
	Problems []Problem        `json:"problems,omitempty"`
}

// Test is a data test or a constraint of a dbt table.
type Test struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns,omitempty"`
	// Detail is its condition, values or target, and Where picks the rows that are tested.
	Detail string `json:"detail,omitempty"`
	Where  string `json:"where,omitempty"`
	Proved bool   `json:"proved,omitempty"`
}

// Column is a table's column. Its Lineage gives the edges that lead to it.
type Column struct {
	contract.Column
	NullsUnknown bool
	// Untraced means that it may have sources besides its Lineage.
	Untraced bool
}

// MarshalJSON spells the type and the constraints as a contract does, so that
// the page need not know the language.
func (c Column) MarshalJSON() ([]byte, error) {
	spelled := struct {
		Name        string               `json:"name"`
		Type        string               `json:"type,omitempty"`
		Nulls       string               `json:"nulls,omitempty"`
		Doc         string               `json:"doc,omitempty"`
		Constraints []string             `json:"constraints,omitempty"`
		Fields      []Column             `json:"fields,omitempty"`
		Lineage     []contract.ColumnRef `json:"lineage,omitempty"`
		Untraced    bool                 `json:"untraced,omitempty"`
	}{Name: c.Name, Doc: c.Doc, Lineage: c.Lineage, Untraced: c.Untraced}
	if c.Type.Kind != contract.Unknown {
		spelled.Type = c.Type.String()
	}
	switch {
	case c.NullsUnknown:
	case c.Nullable:
		spelled.Nulls = "nullable"
	default:
		spelled.Nulls = "required"
	}
	for _, constraint := range c.Constraints {
		spelled.Constraints = append(spelled.Constraints, constraint.String())
	}
	for _, field := range c.Type.Fields {
		spelled.Fields = append(spelled.Fields, Column{Column: field})
	}
	return json.Marshal(spelled)
}

// Problem is a finding of a check. A data file that cannot be read is one with no rule.
type Problem struct {
	// Severity is "error", "warning" or "info".
	Severity string `json:"severity"`
	Rule     string `json:"rule,omitempty"`
	Message  string `json:"message"`
	Help     string `json:"help,omitempty"`
	Column   string `json:"column,omitempty"`
	Place    string `json:"place,omitempty"`
}

//go:embed web
var web embed.FS

// Write writes the page. Users' text reaches it only as JSON and is shown only
// as text, and its content security policy allows no other script and no request.
func Write(w io.Writer, page Page) error {
	data, err := json.Marshal(page) // escapes <, > and &, so it cannot end its element
	if err != nil {
		return fmt.Errorf("write the lineage page: %w", err)
	}
	style := asset("page.css")
	script := asset("graph.js", "elements.js", "layout.js", "board.js", "contract.js", "panel.js", "page.js")
	_, err = strings.NewReplacer(
		"{{title}}", html.EscapeString(page.Title),
		"{{policy}}", fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s", digest(style), digest(script)),
		"{{style}}", style,
		"{{data}}", string(data),
		"{{script}}", script,
	).WriteString(w, asset("page.html"))
	return err
}

// asset joins embedded files. A browser hashes text with LF endings, whatever
// Git checked out.
func asset(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		content, _ := web.ReadFile("web/" + name)
		text.Write(content)
	}
	return strings.ReplaceAll(text.String(), "\r\n", "\n")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
