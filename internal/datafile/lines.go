package datafile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
)

// A lineReader splits text at LF, CRLF and CR.
type lineReader struct {
	ctx     context.Context
	scanner *bufio.Scanner
	number  int
	ending  string
}

func newLineReader(ctx context.Context, r io.Reader) *lineReader {
	l := &lineReader{ctx: ctx, scanner: bufio.NewScanner(r)}
	l.scanner.Buffer(make([]byte, 64<<10), maxRowBytes)
	searched := 0 // so that a long line arriving in small reads is searched once
	l.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		i := lineEnd(data, searched)
		if !atEOF && (i == len(data) || i == len(data)-1 && data[i] == '\r') {
			searched = i
			return 0, nil, nil
		}
		searched = 0
		switch {
		case len(data) == 0:
			return 0, nil, nil
		case i == len(data):
			l.ending = ""
		case data[i] == '\n':
			l.ending = "\n"
		case i+1 < len(data) && data[i+1] == '\n':
			l.ending = "\r\n"
		default:
			l.ending = "\r"
		}
		return i + len(l.ending), data[:i], nil
	})
	return l
}

// lineEnd searches in short windows, so that a file with only one kind of ending is not searched to its end for the other.
func lineEnd(data []byte, from int) int {
	for ; from < len(data); from += 512 {
		window := data[from:min(from+512, len(data))]
		lf := bytes.IndexByte(window, '\n')
		if lf >= 0 {
			window = window[:lf]
		}
		if cr := bytes.IndexByte(window, '\r'); cr >= 0 {
			return from + cr
		}
		if lf >= 0 {
			return from + lf
		}
	}
	return len(data)
}

func (l *lineReader) scan() bool {
	if l.number%4096 == 0 && l.ctx.Err() != nil || !l.scanner.Scan() || l.scanner.Err() != nil {
		return false
	}
	l.number++
	return true
}

func (l *lineReader) bytes() []byte {
	if l.number == 1 {
		return bytes.TrimPrefix(l.scanner.Bytes(), []byte("\ufeff"))
	}
	return l.scanner.Bytes()
}

func (l *lineReader) err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return lineError(l.number+1, "the line is longer than the limit of %d MiB", maxRowBytes>>20)
	}
	if err := l.ctx.Err(); err != nil {
		return err
	}
	return l.scanner.Err()
}
