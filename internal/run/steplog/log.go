// Package steplog keeps what a step prints, and keeps secrets out of it.
package steplog

import (
	"bytes"
	"fmt"
	"strings"
)

// Limits on what is kept of a step's prints.
const (
	longestLine = 16 << 10
	longestLog  = 256 << 10
)

// A Log takes what a step prints. It passes on whole lines, without
// secrets, and keeps the latest for the run's record.
type Log struct {
	Secrets *strings.Replacer
	Print   func(line string)

	partial       []byte
	lines         []string
	size, dropped int
}

// Write takes text in pieces of any size.
func (l *Log) Write(text []byte) (int, error) {
	for piece := range bytes.Lines(text) {
		l.partial = append(l.partial, piece...)
		// A progress bar redraws its line after a carriage return.
		l.partial = l.partial[bytes.LastIndexByte(bytes.TrimRight(l.partial, "\r\n"), '\r')+1:]
		l.partial = l.partial[:min(len(l.partial), longestLine)]
		if piece[len(piece)-1] == '\n' {
			l.endLine()
		}
	}
	return len(text), nil
}

func (l *Log) endLine() {
	line := strings.ToValidUTF8(l.Secrets.Replace(string(bytes.TrimRight(l.partial, "\r\n"))), "\ufffd")
	l.partial = l.partial[:0]
	l.Print(line)
	l.lines, l.size = append(l.lines, line), l.size+len(line)+1
	for l.size > longestLog {
		l.lines, l.size, l.dropped = l.lines[1:], l.size-len(l.lines[0])-1, l.dropped+1
	}
}

// Close returns what was kept.
func (l *Log) Close() string {
	if len(l.partial) > 0 {
		l.endLine()
	}
	text := strings.Join(l.lines, "\n")
	if l.dropped > 0 {
		return fmt.Sprintf("(%d earlier lines were not kept)\n%s", l.dropped, text)
	}
	return text
}
