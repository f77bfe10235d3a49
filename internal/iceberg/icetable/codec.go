package icetable

import (
	"bytes"
	"compress/flate"
	"sync"
	"sync/atomic"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// deflate is Avro's codec with its compressors kept, since each takes a megabyte to make.
type deflate struct{ ocf.Codec }

var compressors = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.DefaultCompression) // it fails only for an unknown level
	return w
}}

func (deflate) Compress(block []byte) ([]byte, error) {
	var out bytes.Buffer
	w := compressors.Get().(*flate.Writer)
	defer compressors.Put(w)
	w.Reset(&out)
	_, _ = w.Write(block) // Close repeats its error
	err := w.Close()
	return out.Bytes(), err
}

type knownSchema struct {
	text   string
	parsed *avro.Schema
}

// lastSchema serves most manifests, since all unpartitioned tables have the same.
var lastSchema atomic.Pointer[knownSchema]

func parsedSchema(text string) (*avro.Schema, error) {
	if last := lastSchema.Load(); last != nil && last.text == text {
		return last.parsed, nil
	}
	parsed, err := avro.Parse(text)
	if err == nil {
		lastSchema.Store(&knownSchema{text, parsed})
	}
	return parsed, err
}
