package parquetfile

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"github.com/DataDog/zstd"
	"github.com/apache/arrow-go/v18/parquet"
)

// chunk is one leaf's share of a row group: a dictionary page, if one pays, and a data page.
type chunk struct {
	pages          []byte
	dictionarySize int // of the page in pages
	uncompressed   int
	slots, nulls   int
	nullRows       int
	bounds
}

// encoder holds the buffers that encoding a chunk needs, so that they are reused.
type encoder struct {
	shredded
	zstd zstd.Ctx
	// A value encoder either appends PLAIN values to body and leaves entries
	// at 0, or fills dictionary with that many entries and codes with their positions.
	body, dictionary, compressed []byte
	codes                        []uint16
	entries                      int
	bounds                       bounds

	int32s []int32
	int64s []int64
	table  []uint16
	words  map[string]uint16
}

var encoders = sync.Pool{New: func() any { return &encoder{zstd: zstd.NewCtx(), words: map[string]uint16{}} }}

func encodeChunk(l *leaf, group []Rows, compress bool) (chunk, error) {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	defer e.reset(nil)
	e.reset(l)
	for _, rows := range group {
		e.add(rows)
	}
	if e.err != nil {
		return chunk{}, e.err
	}
	e.body = appendLevels(appendLevels(e.body[:0], e.reps, l.maxRep), e.defs, l.maxDef)
	e.dictionary, e.codes, e.entries, e.bounds = e.dictionary[:0], e.codes[:0], 0, bounds{}
	if e.values > 0 {
		e.encodeValues()
	}
	if e.err != nil {
		return chunk{}, e.err
	}
	if len(e.body) > math.MaxInt32/2 {
		return chunk{}, fmt.Errorf("column %q holds a value that is too large for a Parquet page", l.name)
	}

	out := chunk{slots: e.slots, nulls: e.slots - e.values, nullRows: e.nullRows, bounds: e.bounds}
	encoding := parquet.Encodings.Plain
	if e.entries > 0 {
		e.addPage(&out, dictionaryPage, encoding, e.entries, e.dictionary, compress)
		out.dictionarySize, encoding = len(out.pages), parquet.Encodings.RLEDict
		last := uint16(e.entries - 1)
		e.body = appendHybrid(append(e.body, byte(bitWidth(last))), e.codes, last)
	}
	e.addPage(&out, dataPage, encoding, e.slots, e.body, compress)
	return out, e.err
}

func (e *encoder) addPage(c *chunk, kind int, encoding parquet.Encoding, count int, body []byte, compress bool) {
	stored := body
	if compress {
		frame, err := compressPage(e.zstd, e.compressed, body)
		e.compressed, stored, e.err = frame, frame, cmp.Or(e.err, err)
	}
	before := len(c.pages)
	c.pages = appendPageHeader(c.pages, kind, encoding, count, len(body), len(stored))
	c.uncompressed += len(c.pages) - before + len(body)
	c.pages = append(c.pages, stored...)
}
