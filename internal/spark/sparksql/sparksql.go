// Package sparksql reads the text of a query for Spark, whose quotes are not DuckDB's.
package sparksql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/parsers/sql"
)

// quoted matches strings, quoted names and comments. It takes the $ of $"name" along.
var quoted = regexp.MustCompile(`(?s)\b[rR]'[^']*'|\b[rR]"[^"]*"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` +
	"`[^`]*`" + `|--[^\r\n]*|/\*.*?\*/|\$"(?:[^"]|"")+"`)

// code is the query with a space for each byte of its quotes and comments.
func code(query string) string {
	return quoted.ReplaceAllStringFunc(query, func(text string) string {
		if text[0] == '$' {
			return text
		}
		return strings.Repeat(" ", len(text))
	})
}

// Parameters is sql.Parameters outside Spark's quotes.
func Parameters(query string) []sql.Parameter {
	return slices.DeleteFunc(sql.Parameters(code(query)), func(p sql.Parameter) bool {
		return query[p.Span.Start+1] == '{' // ${name} is one of Spark's own variables.
	})
}

// Embeddable prepares a model's query or filter for a place inside another
// query. It drops semicolons, and writes each $name as Spark's :name, by the
// spelling that rename gives it. Quotes and comments stay as they are.
func Embeddable(query string, rename func(parameter string) string) string {
	var b strings.Builder
	code, parameters := code(query), Parameters(query)
	for i := 0; i < len(query); {
		switch {
		case len(parameters) > 0 && parameters[0].Span.Start == i:
			b.WriteString(":" + Marker(rename(parameters[0].Name)))
			i, parameters = parameters[0].Span.End, parameters[1:]
		case code[i] == ';':
			b.WriteByte(' ')
			i++
		case strings.HasPrefix(code[i:], "\ufeff"):
			b.WriteByte(' ')
			i += len("\ufeff")
		default:
			b.WriteByte(query[i])
			i++
		}
	}
	return b.String()
}

var notInMarker = regexp.MustCompile(`\W`)

// Marker is a parameter's name for Spark, which needs no quotes.
func Marker(name string) string {
	return notInMarker.ReplaceAllStringFunc(name, func(c string) string { return fmt.Sprintf("_%x_", c) })
}

var volatile = regexp.MustCompile(`(?i)\b(current_(date|time|timestamp|user)|localtimestamp|tablesample)\b|` +
	`\b(curdate|java_method|monotonically_increasing_id|now|rand|randn|random|randstr|reflect|shuffle|uniform|uuid)\s*\(|` +
	`\bunix_timestamp\s*\(\s*\)`)

// Volatile reports whether a query may answer differently on the same tables.
func Volatile(query string) bool {
	text := []byte(code(query))
	for _, p := range Parameters(query) {
		copy(text[p.Span.Start:p.Span.End], strings.Repeat(" ", p.Span.End-p.Span.Start))
	}
	return volatile.Match(text)
}
