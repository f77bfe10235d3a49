package datafile

import (
	"bytes"
	"context"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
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
	name := wideEncoding(head)
	if name == "" && stated != "utf-8" {
		name = stated
	}
	if name == "" {
		if name, err = in.narrowEncoding(ctx, stated == "utf-8"); err != nil {
			return err
		}
	}
	in.encoding = name
	return nil
}

// wideEncoding knows UTF-16 and UTF-32 by their marks, and UTF-16 also by the zero half of each ASCII character.
func wideEncoding(head []byte) string {
	for _, mark := range [][2]string{
		{"\xff\xfe\x00\x00", "utf-32le"}, {"\x00\x00\xfe\xff", "utf-32be"}, {"\xff\xfe", "utf-16le"}, {"\xfe\xff", "utf-16be"},
	} {
		if bytes.HasPrefix(head, []byte(mark[0])) {
			return mark[1]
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
		switch {
		case b == 0x81, b == 0x8d, b == 0x8f, b == 0x90, b == 0x9d:
			return false
		case b < 0x80, b == 0xa0:
			run = 0
		default:
			if run++; run > 4 {
				return false
			}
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
	var decoder transform.Transformer
	switch in.encoding {
	case "utf-32le":
		decoder = utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM).NewDecoder()
	case "utf-32be":
		decoder = utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM).NewDecoder()
	default:
		enc, err := htmlindex.Get(in.encoding)
		if err != nil {
			closeReader(r)
			return nil, err
		}
		decoder = enc.NewDecoder()
	}
	return layered{transform.NewReader(r, decoder), r.Close}, nil
}
