// Package parsers turns the project file and the comments of SQL and Python files
// into plain structs with byte spans. Broken text gives partial results.
//
// It is part of Lakepact's implementation, and has no stable API. Programs use
// the analyzer package.
package parsers

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/directive"
	"github.com/lakepact/lakepact/internal/source"
)

// MaxSourceBytes is the size of the largest source file that is read.
const MaxSourceBytes = source.MaxBytes

type (
	// Text is a Value and where it is written. At is inside any quotes.
	Text = source.Text
	// Directive is a "-- lakepact: key = value" or "-- lakepact: column name: annotation" comment.
	Directive = directive.Directive
	// Ignore is a "lakepact: ignore[rule, …]" comment.
	Ignore = directive.Ignore
)

// Unreadable says why a file cannot be read as source text, if that is so.
func Unreadable(path, text string) (diag.Diagnostic, bool) { return source.Unreadable(path, text) }

// Directives reads the options, columns and suppressions of a SQL file.
func Directives(path, text string) (directives []Directive, ignores []Ignore, problems []diag.Diagnostic) {
	return directive.Read(path, text)
}

// Ignores finds the suppressions among a file's line comments, in either language.
func Ignores(path, text string, comments []diag.Span) (ignores []Ignore, problems []diag.Diagnostic) {
	return directive.Ignores(path, text, comments)
}
