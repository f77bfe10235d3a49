package spark

import (
	"fmt"
	"regexp"
	"strings"
)

var token = regexp.MustCompile(`(?s)\b[rR]'[^']*'|\b[rR]"[^"]*"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` +
	"`[^`]*`" + `|--[^\r\n]*|/\*.*?\*/|\$\w+|\$"(?:[^"]|"")+"|;|\x{feff}`)

// Embeddable prepares a model's query or filter for a place inside another
// query. It drops semicolons, and writes each $name as Spark's :name, by the
// spelling that rename gives it. Quotes and comments stay as they are.
func Embeddable(sql string, rename func(parameter string) string) string {
	return token.ReplaceAllStringFunc(sql, func(text string) string {
		if name, ok := strings.CutPrefix(text, "$"); ok {
			if name[0] == '"' {
				name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
			}
			return ":" + marker(rename(name))
		}
		if text == ";" || text == "\ufeff" {
			return " "
		}
		return text
	})
}

var notInMarker = regexp.MustCompile(`\W`)

// marker is a parameter's name for Spark, which needs no quotes.
func marker(name string) string {
	return notInMarker.ReplaceAllStringFunc(name, func(c string) string { return fmt.Sprintf("_%x_", c) })
}

var volatile = regexp.MustCompile(`(?i)\b(current_(date|time|timestamp|user)|localtimestamp|tablesample)\b|` +
	`\b(curdate|java_method|monotonically_increasing_id|now|rand|randn|random|randstr|reflect|shuffle|uniform|uuid)\s*\(|` +
	`\bunix_timestamp\s*\(\s*\)`)

// Volatile reports whether a query may answer differently on the same tables.
func Volatile(sql string) bool { return volatile.MatchString(token.ReplaceAllString(sql, " ")) }
