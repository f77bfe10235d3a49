package datafile

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/parquet/compress"
)

// Arrow's table of Parquet codecs is global, and is the only way to give its reader another.
func init() {
	for _, name := range []compress.Compression{compress.Codecs.Snappy, compress.Codecs.Gzip, compress.Codecs.Brotli} {
		codec, _ := compress.GetCodec(name) // Arrow registers these
		compress.RegisterCodec(name, emptyPages{codec})
	}
	blocks, _ := compress.GetCodec(compress.Codecs.Lz4Raw)
	compress.RegisterCodec(compress.Codecs.Lz4, hadoopLZ4{blocks})
}

// emptyPages reads the page of only nulls that Spark stores as no bytes at all.
type emptyPages struct{ compress.Codec }

func (c emptyPages) DecodeWithError(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return compress.Decode(c.Codec, dst, src)
}

// hadoopLZ4 reads LZ4 blocks in Hadoop's frames. Early C++ writers gave a bare block the same codec number.
type hadoopLZ4 struct{ compress.Codec }

func (c hadoopLZ4) DecodeWithError(dst, src []byte) ([]byte, error) {
	if n, ok := c.decodeFrames(dst, src); ok {
		return dst[:n], nil
	}
	return compress.Decode(c.Codec, dst, src)
}

// decodeFrames reads frames, each of them its plain size and then blocks with their packed sizes.
func (c hadoopLZ4) decodeFrames(dst, src []byte) (n int, ok bool) {
	for len(src) >= 4 {
		end := n + int(binary.BigEndian.Uint32(src))
		src = src[4:]
		for n < end {
			if len(src) < 4 || end > len(dst) {
				return 0, false
			}
			size := 4 + int(binary.BigEndian.Uint32(src))
			if size > len(src) {
				return 0, false
			}
			block, err := compress.Decode(c.Codec, dst[n:end], src[4:size])
			if err != nil {
				return 0, false
			}
			n, src = n+len(block), src[size:]
		}
	}
	return n, len(src) == 0
}
