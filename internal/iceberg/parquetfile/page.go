package parquetfile

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
)

// appendHybrid writes numbers up to most in Parquet's hybrid of run lengths and bit packing.
func appendHybrid[T uint8 | uint16](out []byte, numbers []T, most T) []byte {
	const longestBlock = 63 * 8
	width := bitWidth(most)
	for block := range slices.Chunk(numbers, longestBlock) {
		if first := block[0]; !slices.ContainsFunc(block, func(n T) bool { return n != first }) {
			out = append(binary.AppendUvarint(out, uint64(len(block))<<1), byte(first))
			if width > 8 {
				out = append(out, byte(uint16(first)>>8))
			}
			continue
		}
		out = append(out, byte((len(block)+7)/8<<1|1))
		for ; len(block) >= 8; block = block[8:] {
			out = appendPacked(out, (*[8]T)(block), width)
		}
		if len(block) > 0 {
			var padded [8]T
			copy(padded[:], block)
			out = appendPacked(out, &padded, width)
		}
	}
	return out
}

// appendPacked writes eight numbers of width bits, which take width bytes.
func appendPacked[T uint8 | uint16](out []byte, n *[8]T, width uint) []byte {
	w := width & 31 // spares each shift a test
	low := ((uint64(n[3])<<w|uint64(n[2]))<<w|uint64(n[1]))<<w | uint64(n[0])
	high := ((uint64(n[7])<<w|uint64(n[6]))<<w|uint64(n[5]))<<w | uint64(n[4])
	both := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(out, low|high<<(4*w)), high>>(64-4*w))
	return both[:len(out)+int(w)]
}

func bitWidth[T uint8 | uint16](most T) uint { return uint(max(1, bits.Len16(uint16(most)))) }

// appendLevels writes levels after their length, or nothing if the column has none.
func appendLevels(out []byte, levels []uint8, most uint8) []byte {
	if most == 0 {
		return out
	}
	start := len(out)
	out = appendHybrid(append(out, 0, 0, 0, 0), levels, most)
	binary.LittleEndian.PutUint32(out[start:], uint32(len(out)-start-4))
	return out
}

// Page types, and the bytes that open a field in Thrift's compact protocol.
const (
	dataPage       = 0
	dictionaryPage = 2

	nextInt32            = 0x15
	dataPageHeader       = 0x2c
	dictionaryPageHeader = 0x4c
	endOfStruct          = 0
)

func appendPageHeader(out []byte, kind int, encoding parquet.Encoding, count, size, compressed int) []byte {
	out = appendInt32s(out, kind, size, compressed)
	if kind == dictionaryPage {
		out = appendInt32s(append(out, dictionaryPageHeader), count, int(encoding))
	} else {
		levels := int(parquet.Encodings.RLE)
		out = appendInt32s(append(out, dataPageHeader), count, int(encoding), levels, levels)
	}
	return append(out, endOfStruct, endOfStruct)
}

func appendInt32s(out []byte, fields ...int) []byte {
	for _, n := range fields {
		out = binary.AppendVarint(append(out, nextInt32), int64(n))
	}
	return out
}
