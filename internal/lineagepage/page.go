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
	// Inputs names the tables that this one reads.
	Inputs  []string `json:"inputs,omitempty"`
	Columns []Column `json:"columns,omitempty"`
	// Open means that there may be more columns.
	Open     bool      `json:"open,omitempty"`
	Problems []Problem `json:"problems,omitempty"`
}

// Column is a table's column. Its Lineage gives the edges that lead to it.
type Column struct {
	contract.Column
	NullsUnknown bool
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
		Lineage     []contract.ColumnRef `json:"lineage,omitempty"`
	}{Name: c.Name, Doc: c.Doc, Lineage: c.Lineage}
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
	return json.Marshal(spelled)
}

// Problem is a diagnostic on a table or one of its columns.
type Problem struct {
	// Severity is "error", "warning" or "info".
	Severity string `json:"severity"`
	Rule     string `json:"rule"`
	Message  string `json:"message"`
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
	script := asset("graph.js", "layout.js", "board.js", "panel.js", "page.js")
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
