package datafile

import (
	"bufio"
	"errors"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

const arrowFileMagic = "ARROW1"

// startsOldStream knows a stream from before Arrow 0.15, which has no marker: a message's length, which with these
// four bytes is a multiple of eight, then the small offset of the message's root.
func startsOldStream(head []byte) bool {
	return len(head) > 8 && head[0]%8 == 4 && head[3] == 0 && head[4] > 0 && head[4] < ' ' && string(head[5:8]) == "\x00\x00\x00"
}

func readIPC(f *os.File) (batchReader, error) {
	buffered := bufio.NewReader(f)
	if head, _ := buffered.Peek(len(arrowFileMagic)); string(head) == arrowFileMagic {
		return ipc.NewFileReader(f)
	}
	input := &streamInput{Reader: buffered}
	r, err := ipc.NewReader(input)
	if err != nil {
		return nil, err
	}
	return stream{r, input}, nil
}

// A stream exists because Arrow's reader accepts one that breaks off between messages, or that has more after its end.
type stream struct {
	*ipc.Reader
	input *streamInput
}

func (s stream) Read() (arrow.RecordBatch, error) {
	record, err := s.Reader.Read()
	if err != io.EOF { //nolint:errorlint // a wrapped EOF is a file cut short
		return record, err
	}
	if s.input.exhausted {
		return nil, unsupportedf("the Arrow stream has no end-of-stream marker, so its writer may have stopped early; export it again, and close the writer")
	}
	if _, err := s.input.Peek(1); err == nil {
		return nil, unsupportedf("more follows the end of the Arrow stream; save each stream as a file of its own")
	}
	return nil, io.EOF
}

type streamInput struct {
	*bufio.Reader
	exhausted bool
}

func (in *streamInput) Read(p []byte) (int, error) {
	n, err := in.Reader.Read(p)
	in.exhausted = in.exhausted || errors.Is(err, io.EOF)
	return n, err
}
