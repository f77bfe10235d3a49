package storage_test

import (
	"bytes"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lakepact/lakepact/internal/iceberg/storage"
)

// large does not fit in the sockets' buffers.
var large = bytes.Repeat([]byte("rows"), 12<<20)

func TestAStalledRequestIsTriedAgainAndGivenUp(t *testing.T) {
	storage.SetSilence(t, 500*time.Millisecond)
	for name, start := range map[string]func(http.ResponseWriter, *http.Request){
		"while it is sent": func(_ http.ResponseWriter, r *http.Request) { _, _ = io.CopyN(io.Discard, r.Body, 1000) },
		"before the reply": func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) },
		"within the reply": func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			w.WriteHeader(http.StatusInternalServerError)
			_ = http.NewResponseController(w).Flush()
		},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			store := faultyS3(t, func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				start(w, r)
				<-t.Context().Done()
			})
			err := storage.Write(t.Context(), store, "a", large)
			if !errors.Is(err, storage.ErrUnavailable) || !strings.Contains(err.Error(), "cannot write s3://bucket/lake/a: no byte moved") || requests.Load() != 2 {
				t.Errorf("after %d requests, got %v", requests.Load(), err)
			}
		})
	}
}

func TestASlowUploadIsNoStall(t *testing.T) {
	storage.SetSilence(t, time.Second)
	var received atomic.Int64
	store := faultyS3(t, func(_ http.ResponseWriter, r *http.Request) {
		for {
			n, err := io.CopyN(io.Discard, r.Body, 1<<20)
			received.Add(n)
			if err != nil {
				return
			}
			// The end goes quickly, since the sender cannot see the buffers drain.
			if received.Load() < 20<<20 {
				time.Sleep(80 * time.Millisecond)
			}
		}
	})
	if err := storage.Write(t.Context(), store, "a", large); err != nil || received.Load() != int64(len(large)) {
		t.Errorf("it sent %d bytes: %v", received.Load(), err)
	}
}

func TestAnUploadDamagedOnItsWayIsSentAgain(t *testing.T) {
	var puts atomic.Int32
	var stored atomic.Value
	store := faultyS3(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if puts.Add(1) == 1 {
			body[0]++
		}
		sum := md5.Sum(body)
		if claimed := r.Header.Get("Content-MD5"); claimed != "" && claimed != base64.StdEncoding.EncodeToString(sum[:]) {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.WriteString(w, "<Error><Code>BadDigest</Code><Message>It does not match.</Message></Error>")
			return
		}
		stored.Store(string(body))
	})
	if err := storage.Write(t.Context(), store, "a", []byte("rows")); err != nil || stored.Load() != "rows" {
		t.Errorf("the server holds %q: %v", stored.Load(), err)
	}
}
