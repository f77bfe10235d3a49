package spark

import (
	"regexp"
	"strings"
)

var token = regexp.MustCompile(`(?s)\b[rR]'[^']*'|\b[rR]"[^"]*"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` +
	"`[^`]*`" + `|--[^\r\n]*|/\*.*?\*/|\$\w+|;|\x{feff}`)

// Embeddable prepares a model's query or filter for a place inside another
// query. It drops semicolons, and writes each $name as Spark's :name, by the
// spelling that rename gives it. Quotes and comments stay as they are.
func Embeddable(sql string, rename func(parameter string) string) string {
	return token.ReplaceAllStringFunc(sql, func(text string) string {
		if name, ok := strings.CutPrefix(text, "$"); ok {
			return ":" + rename(name)
		}
		if text == ";" || text == "\ufeff" {
			return " "
		}
		return text
	})
}

var volatile = regexp.MustCompile(`(?i)\b(current_(date|time|timestamp|user)|localtimestamp|tablesample)\b|` +
	`\b(curdate|java_method|monotonically_increasing_id|now|rand|randn|random|randstr|reflect|shuffle|uniform|uuid)\s*\(|` +
	`\bunix_timestamp\s*\(\s*\)`)

// Volatile reports whether a query may answer differently on the same tables.
func Volatile(sql string) bool { return volatile.MatchString(token.ReplaceAllString(sql, " ")) }
