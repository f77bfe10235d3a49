package main

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// printable keeps a user's text from moving the cursor or starting a line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r) && unicode.IsControl(r):
			return ' '
		case unicode.IsControl(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// printableLines is printable for text whose lines and tabs are meant.
func printableLines(text string) string {
	return controls.ReplaceAllString(text, "\ufffd")
}

var controls = regexp.MustCompile(`[^\P{Cc}\n\t]`)

// oneLine is printable for names and values that must stay distinct: it quotes them rather than replace anything.
func oneLine(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

// count writes "1 table" or "3 tables".
func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// aligned lines up the tab-separated cells that text writes.
func aligned(text func(io.Writer)) func(io.Writer) {
	return func(w io.Writer) {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		text(table)
		_ = table.Flush() // show reports a failure to write.
	}
}
