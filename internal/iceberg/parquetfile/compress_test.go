package parquetfile

import (
	"bytes"
	"errors"
	"testing"

	"github.com/DataDog/zstd"
	gozstd "github.com/klauspost/compress/zstd"
)

func TestAnotherDecoderVerifiesAPagesChecksum(t *testing.T) {
	decoder, err := gozstd.NewReader(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer decoder.Close()
	for _, repeats := range []int{0, 1, 100, 400_000} {
		body := bytes.Repeat([]byte("page"), repeats)
		frame, err := compressPage(zstd.NewCtx(), nil, body)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := decoder.DecodeAll(frame, nil); err != nil || !bytes.Equal(got, body) {
			t.Errorf("%d bytes came back as %d, with %v", len(body), len(got), err)
		}
		frame[len(frame)-1] ^= 1
		if _, err := decoder.DecodeAll(frame, nil); !errors.Is(err, gozstd.ErrCRCMismatch) {
			t.Errorf("with %d bytes and a changed checksum: got %v, want a mismatch", len(body), err)
		}
	}
}
