package storage

import (
	"testing"
	"time"
)

// SetSilence shortens the wait for a stalled request, for one test.
func SetSilence(t *testing.T, d time.Duration) {
	before := silence
	silence = d
	t.Cleanup(func() { silence = before })
}
