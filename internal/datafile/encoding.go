package datafile

import (
	"bytes"
	"context"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode/utf32"
)

// detectEncoding reads the whole file if it must: one accent on the last line decides it.
func (in *input) detectEncoding(ctx context.Context, stated string) error {
	if in.encoding != "" {
		return nil
	}
	head, err := in.head(1024)
	if err != nil {
		return err
	}
	in.encoding = wideEncoding(head)
	if in.encoding == "" && stated != "utf-8" {
		in.encoding = stated
	}
	if in.encoding == "" {
		in.encoding, err = in.narrowEncoding(ctx, stated == "utf-8")
	}
	return err
}

// encodingNamed adds UTF-32 to the encodings of the web.
func encodingNamed(name string) encoding.Encoding {
	switch name {
	case "utf-32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case "utf-32be":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	}
	known, _ := htmlindex.Get(name) // setEncoding has refused any other name
	return known
}

// wideEncoding knows UTF-16 and UTF-32 by their marks, and UTF-16 also by the zero half of each ASCII character.
func wideEncoding(head []byte) string {
	for _, name := range []string{"utf-32le", "utf-32be", "utf-16le", "utf-16be"} {
		if mark, _ := encodingNamed(name).NewEncoder().Bytes([]byte("\ufeff")); bytes.HasPrefix(head, mark) {
			return name
		}
	}
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case zeros[1] > len(head)/5 && zeros[0] <= zeros[1]/8:
		return "utf-16le"
	case zeros[0] > len(head)/5 && zeros[1] <= zeros[0]/8:
		return "utf-16be"
	}
	return ""
}

// narrowEncoding tells UTF-8 from Windows-1252, and refuses text that is evidently neither.
func (in *input) narrowEncoding(ctx context.Context, mustBeUTF8 bool) (string, error) {
	r, err := in.open()
	if err != nil {
		return "", err
	}
	defer closeReader(r)
	var firstInvalid, firstUnicode, firstForeign int
	lines := newLineReader(ctx, r)
	for lines.scan() {
		line := lines.bytes()
		if utf8.Valid(line) {
			if firstUnicode == 0 && utf8.RuneCount(line) < len(line) {
				firstUnicode = lines.number
			}
			continue
		}
		if firstInvalid == 0 {
			firstInvalid = lines.number
		}
		if firstForeign == 0 && !looksWestern(line) {
			firstForeign = lines.number
		}
		if mustBeUTF8 || firstUnicode > 0 || firstForeign > 0 {
			break
		}
	}
	switch {
	case lines.err() != nil:
		return "", lines.err()
	case firstInvalid == 0:
		return "utf-8", nil
	case mustBeUTF8:
		return "", lineError(firstInvalid, "this line is not valid UTF-8")
	case firstForeign > 0:
		return "", lineError(firstForeign, "this is neither UTF-8 nor Western European text; if it is text, name its encoding with %s",
			advice("encoding", "NAME"))
	case firstUnicode > 0:
		return "", lineError(firstInvalid, "this line is not UTF-8, but line %d is; save the file in one encoding, or name it with %s",
			firstUnicode, advice("encoding", "NAME"))
	}
	return "windows-1252", nil
}

// looksWestern holds when accented letters are scattered among ASCII ones. Other scripts fill whole words
// with high bytes, or use the bytes that Windows-1252 leaves undefined.
func looksWestern(line []byte) bool {
	run := 0
	for _, b := range line {
		run++
		if b < utf8.RuneSelf || b == '\u00a0' {
			run = 0
		}
		if run > 4 || charmap.Windows1252.DecodeByte(b) == utf8.RuneError {
			return false
		}
	}
	return true
}

// openText reads the file as UTF-8.
func (in *input) openText() (io.ReadCloser, error) {
	r, err := in.open()
	if err != nil || in.encoding == "utf-8" {
		return r, err
	}
	return readCloser{encodingNamed(in.encoding).NewDecoder().Reader(r), r.Close}, nil
}
