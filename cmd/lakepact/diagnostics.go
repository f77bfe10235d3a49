package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/lakepact/lakepact/internal/app"
)

func printConcise(w io.Writer, result *app.CheckResult) {
	for _, d := range result.Diagnostics {
		fmt.Fprintln(w, printable(fmt.Sprintf("%s: %s[%s] %s", d.Range, d.Severity, d.Rule, d.Message)))
	}
}

// printDiagnostics prints each finding with its source line, in colour on a terminal.
func printDiagnostics(f *os.File, result *app.CheckResult) {
	writeDiagnostics(f, result, wantsColor(f))
}

func writeDiagnostics(w io.Writer, result *app.CheckResult, color bool) {
	paint := func(style, text string) string {
		if !color {
			return text
		}
		return "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	const frame = "1;34"
	for _, d := range result.Diagnostics {
		style := map[string]string{"error": "1;31", "warning": "1;33", "info": "1;36"}[d.Severity]
		number := strconv.Itoa(d.Start.Line)
		margin := strings.Repeat(" ", len(number))
		line, before, width := excerpt(d.Range)
		fmt.Fprintf(w, "%s: %s\n", paint(style, d.Severity+"["+string(d.Rule)+"]"), paint("1", printable(d.Message)))
		fmt.Fprintf(w, "%s%s %s\n", margin, paint(frame, "-->"), printable(d.Range.String()))
		bar := margin + paint(frame, " |")
		fmt.Fprintf(w, "%s\n%s %s\n", bar, paint(frame, number+" |"), line)
		fmt.Fprintf(w, "%s %s%s\n%s\n", bar, strings.Repeat(" ", before), paint(style, strings.Repeat("^", width)), bar)
		for _, related := range d.Related {
			fmt.Fprintf(w, "%s%s %s\n", margin, paint(frame, ":::"), printable(related.Range.String()+"  "+related.Message))
		}
		if d.Help != "" {
			fmt.Fprintf(w, "%s %s %s\n", margin, paint(frame, "= help:"), printable(d.Help))
		}
		fmt.Fprintln(w)
	}
}

// excerpt gives the part of a range's first line that fits a terminal, and where the carets go under it.
func excerpt(r app.Range) (line string, before, width int) {
	const context, longest = 80, 120
	runes := []rune(r.Line)
	start, end := min(r.Start.Column-1, len(runes)), len(runes)
	if r.End.Line == r.Start.Line {
		end = max(start, min(r.End.Column-1, end))
	}
	end = min(end, start+longest)
	shown := func(part []rune) string { return printable(strings.ReplaceAll(string(part), "\t", "    ")) }
	head, marked, tail := shown(runes[max(0, start-context):start]), shown(runes[start:end]), shown(runes[end:min(len(runes), end+context)])
	if start > context {
		head = "…" + head
	}
	if end+context < len(runes) {
		tail += "…"
	}
	return head + marked + tail, uniseg.StringWidth(head), max(1, uniseg.StringWidth(marked))
}

// printAnnotations writes GitHub Actions workflow commands.
func printAnnotations(w io.Writer, result *app.CheckResult) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, d := range result.Diagnostics {
		place := fmt.Sprintf("line=%d,endLine=%d", d.Start.Line, d.End.Line)
		if d.Start.Line == d.End.Line {
			place += fmt.Sprintf(",col=%d,endColumn=%d", d.Start.Column, d.End.Column)
		}
		fmt.Fprintf(w, "::%s file=%s,%s,title=%s::%s\n", strings.Replace(d.Severity, "info", "notice", 1),
			property.Replace(d.File), place, d.Rule, data.Replace(withHelp(d)))
	}
}

func withHelp(d app.Diagnostic) string {
	if d.Help == "" {
		return d.Message
	}
	return d.Message + "\nhelp: " + d.Help
}
