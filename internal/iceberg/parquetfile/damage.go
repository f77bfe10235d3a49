package parquetfile

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
)

// Damage must give an error, never other rows. zstd's checksum covers each page's values.
// The rest is covered by bytes that lie between the parts, where no reader looks.

// endOfChunk follows each column's pages. If a page's header is damaged and counts too few
// values, DuckDB reads on for more. It then finds this, and not the next column's page.
const endOfChunk = endOfStruct

// footerMark and the footer's checksum stand just before the footer.
const footerMark = "LPFOOTER"

const (
	checksumSize = len(footerMark) + crc32.Size
	// endingSize covers the footer's length and the magic bytes, which follow the footer.
	endingSize = 4 + len(magic)
)

func footerChecksum(footer []byte) []byte {
	return binary.LittleEndian.AppendUint32([]byte(footerMark), crc32.ChecksumIEEE(footer))
}

// CheckFooter returns an error if a Parquet file has a checksum of its footer, and it does not hold.
func CheckFooter(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	end, length, err := findFooter(file)
	if err != nil {
		return err
	}
	start := end - length - int64(checksumSize)
	if start < 0 {
		return nil // It has no room for a checksum.
	}
	tail := make([]byte, end-start)
	if _, err := file.ReadAt(tail, start); err != nil {
		return err
	}
	recorded, footer := string(tail[:checksumSize]), tail[checksumSize:]
	if recorded[:len(footerMark)] == footerMark && recorded != string(footerChecksum(footer)) {
		return errors.New("its footer does not match its checksum")
	}
	return nil
}

// TailSize returns how many bytes at the end of a file are its footer and what goes with it.
func TailSize(path string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	_, length, err := findFooter(file)
	return length + int64(checksumSize+endingSize), err
}

func findFooter(file io.ReadSeeker) (end, length int64, err error) {
	if end, err = file.Seek(-int64(endingSize), io.SeekEnd); err != nil {
		return 0, 0, errors.New("it is too short to be Parquet")
	}
	var recorded uint32
	err = binary.Read(file, binary.LittleEndian, &recorded)
	return end, int64(recorded), err
}
