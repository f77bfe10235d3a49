package framecheck

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A sharedFile is mapped as far as any piece has reached.
type sharedFile struct {
	file   *os.File
	mapped []byte
}

func (f *sharedFile) bytes(size int) (_ []byte, err error) {
	if size > len(f.mapped) {
		// Room to spare saves mapping it again for each piece that is a little larger. Nothing past size is read.
		if f.mapped, err = remap(f.file, f.mapped, 2*size); err != nil {
			return nil, err
		}
	}
	return f.mapped[:size], nil
}

// messages reads an Arrow IPC stream where it lies. Arrow's own reader would copy it.
type messages struct{ rest []byte }

func (m *messages) take(n int) *memory.Buffer {
	taken := m.rest[:n:n]
	m.rest = m.rest[n:]
	return memory.NewBufferBytes(taken)
}

func (m *messages) Message() (*ipc.Message, error) {
	size := binary.LittleEndian.Uint32(m.take(8).Bytes()[4:]) // after a marker of four bytes
	if size == 0 {
		return nil, io.EOF
	}
	head := m.take(int(size))
	described := ipc.NewMessage(head, head)
	body := m.take(int(described.BodyLen()))
	if described.Type() == ipc.MessageDictionaryBatch {
		// The validator knows a dictionary by its address, and the next piece may put another one here.
		body = memory.NewBufferBytes(bytes.Clone(body.Bytes()))
	}
	return ipc.NewMessage(head, body), nil
}

func (*messages) Retain()  {}
func (*messages) Release() {}
