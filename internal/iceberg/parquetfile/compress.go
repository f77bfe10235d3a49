package parquetfile

import (
	"encoding/binary"

	"github.com/DataDog/zstd"
	"github.com/cespare/xxhash/v2"
)

// compressPage returns a zstd frame that has a checksum, in out's memory if that is large enough.
// The C library takes half the time of the Go one, but its binding cannot ask for the checksum, which RFC 8878 defines.
func compressPage(compressor zstd.Ctx, out, body []byte) ([]byte, error) {
	const descriptor, hasChecksum = 4, 1 << 2
	frame, err := compressor.CompressLevel(out, body, zstd.BestSpeed)
	if err != nil {
		return nil, err
	}
	frame[descriptor] |= hasChecksum
	return binary.LittleEndian.AppendUint32(frame, uint32(xxhash.Sum64(body))), nil
}
