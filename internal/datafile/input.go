package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

type format string

const (
	formatCSV     format = "CSV"
	formatJSON    format = "JSON Lines"
	formatParquet format = "Parquet"
	formatArrow   format = "Arrow IPC"
)

// An input is one file that can be read more than once.
type input struct {
	name        string // as the user wrote it
	path        string
	temporary   bool
	compression string
	format      format
	encoding    string // empty until a text file has been examined
	folders     []folder
}

// openInput finds out what a file is. Standard input and pipes are copied to a temporary file,
// because types are decided before the first row is delivered.
func openInput(file File, opts Options) (in *input, err error) {
	path := file.path
	in = &input{name: file.Name, path: path, folders: foldersOf(opts.Root, file.Name)}
	if path == "-" {
		in.name = "standard input"
		err = in.spool(func() (io.ReadCloser, error) { return io.NopCloser(os.Stdin), nil })
	} else if info, statErr := os.Stat(path); statErr != nil {
		err = statErr
	} else if info.IsDir() {
		err = fmt.Errorf("it is a folder; name the files in it, as in %s", filepath.Join(path, "*.csv"))
	} else if !info.Mode().IsRegular() {
		err = in.spool(in.open)
	}
	if err == nil {
		err = in.identify(opts)
	}
	if err != nil {
		_ = in.remove()
		return nil, in.fault(err)
	}
	return in, nil
}

func (in *input) identify(opts Options) error {
	head, err := in.head(4)
	if err != nil {
		return err
	}
	if bytes.HasPrefix(head, []byte{0x1f, 0x8b}) {
		in.compression = "gzip"
	} else if bytes.Equal(head, []byte{0x28, 0xb5, 0x2f, 0xfd}) {
		in.compression = "zstd"
	}
	if head, err = in.head(512); err != nil {
		return err
	}
	if len(head) == 0 {
		return errors.New("the file is empty")
	}
	in.format = opts.format
	if in.format == "" {
		if in.format, err = formatOf(in.name, head); err != nil {
			return err
		}
	}
	if in.compression != "" && (in.format == formatParquet || in.format == formatArrow) {
		err = in.spool(in.open)
		in.compression = ""
	}
	return err
}

// formatOf goes by a file's first bytes, and then by its name.
func formatOf(name string, head []byte) (format, error) {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("PAR1\x15"), starts("PAR1") && bytes.IndexByte(head, 0) >= 0:
		return formatParquet, nil
	case starts(arrowFileMagic + "\x00"), starts("\xff\xff\xff\xff"), startsOldStream(head):
		return formatArrow, nil
	case starts("PARE") && bytes.IndexByte(head, 0) >= 0:
		return "", errEncrypted
	case starts("FEA1\x00"):
		return "", errors.New("it is in the first Feather format; save it as Feather version 2, which is Arrow IPC")
	case starts("Obj\x01"), starts("ORC") && bytes.IndexByte(head, 0) >= 0:
		return "", errors.New("it is an Avro or ORC file; export it as Parquet")
	case starts("PK\x03\x04"), starts("\xd0\xcf\x11\xe0"):
		return "", errors.New("it is a spreadsheet or a zip archive; save the sheet as CSV, or unpack the archive")
	case starts("\xfd7zXZ"), starts("BZh") && bytes.Contains(head, []byte("1AY&SY")):
		return "", errors.New("it is compressed with xz or bzip2; unpack it, or use gzip or zstd")
	}
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".zst")
	switch filepath.Ext(name) {
	case ".parquet", ".pq":
		return formatParquet, nil
	case ".arrow", ".arrows", ".feather", ".ipc":
		return formatArrow, nil
	case ".jsonl", ".ndjson", ".json":
		return formatJSON, nil
	case ".csv", ".tsv":
		return formatCSV, nil
	}
	text := bytes.TrimLeft(head, "\xef\xbb\xbf\xff\xfe\x00 \t\r\n[")
	if bytes.HasPrefix(text, []byte("{")) {
		return formatJSON, nil
	}
	return formatCSV, nil
}

func (in *input) head(n int) ([]byte, error) {
	r, err := in.open()
	if err != nil {
		return nil, err
	}
	defer closeReader(r)
	return io.ReadAll(io.LimitReader(r, int64(n)))
}

// open reads the file from its start, decompressed.
func (in *input) open() (io.ReadCloser, error) {
	file, err := os.Open(in.path)
	if err != nil {
		return nil, err
	}
	var r io.ReadCloser
	switch in.compression {
	case "gzip":
		r, err = gzip.NewReader(file)
	case "zstd":
		var d *zstd.Decoder
		d, err = zstd.NewReader(file)
		if err == nil {
			r = d.IOReadCloser()
		}
	default:
		return file, nil
	}
	if err != nil {
		closeReader(file)
		return nil, err
	}
	return readCloser{r, func() error { return errors.Join(r.Close(), file.Close()) }}, nil
}

type readCloser struct {
	io.Reader
	close func() error
}

func (l readCloser) Close() error { return l.close() }

// closeReader closes what was only read, where a failure loses nothing.
func closeReader(c io.Closer) { _ = c.Close() }

func (in *input) spool(open func() (io.ReadCloser, error)) error {
	r, err := open()
	if err != nil {
		return err
	}
	defer closeReader(r)
	file, err := os.CreateTemp("", "lakepact-input-")
	if err != nil {
		return err
	}
	_, err = io.Copy(file, r)
	err = errors.Join(err, file.Close(), in.remove())
	in.path, in.temporary = file.Name(), true
	return err
}

func (in *input) remove() error {
	if !in.temporary {
		return nil
	}
	in.temporary = false
	return os.Remove(in.path)
}

func (in *input) describe() []string {
	facts := []string{string(in.format)}
	if in.compression != "" {
		facts = append(facts, in.compression)
	}
	if in.encoding != "" && in.encoding != "utf-8" {
		facts = append(facts, in.encoding)
	}
	return facts
}

// An Error says why a file cannot be read.
type Error struct {
	File string
	Line int // 0 when the cause has no line
	Err  error
}

func (e *Error) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("cannot read %s, line %d: %v", e.File, e.Line, e.Err)
	}
	return fmt.Sprintf("cannot read %s: %v", e.File, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

func lineError(line int, format string, args ...any) error {
	return &Error{Line: line, Err: fmt.Errorf(format, args...)}
}

// fault names this file in an error.
func (in *input) fault(err error) error {
	if err == nil {
		return nil
	}
	if located, ok := errors.AsType[*Error](err); ok {
		if located.File == "" {
			located.File = in.name
		}
		return located
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == in.name {
		err = pathErr.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file is cut short; copy or export it again")
	}
	return &Error{File: in.name, Err: err}
}
