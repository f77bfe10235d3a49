package storage_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lakepact/lakepact/internal/iceberg/storage"
)

func open(t *testing.T, root string) storage.Store {
	t.Setenv("LAKEPACT_CACHE_DIR", t.TempDir())
	store, err := storage.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func TestFolder(t *testing.T) { testStore(t, "file://"+filepath.Join(t.TempDir(), "new")) }

func TestS3(t *testing.T) {
	bucket := os.Getenv("LAKEPACT_TEST_S3")
	if bucket == "" {
		t.Skip("run under scripts/with-services")
	}
	testStore(t, bucket+"/"+rand.Text())
}

func testStore(t *testing.T, root string) {
	ctx, store := t.Context(), open(t, root)
	const key = "t/data/a b+é=%2F.parquet"
	keys := func() (found []string) {
		if err := store.Walk(ctx, func(e storage.Entry) { found = append(found, fmt.Sprint(e.Key, " ", e.Size)) }); err != nil {
			t.Fatal(err)
		}
		return found
	}
	aborted, err := store.Create("t/data/aborted")
	if err = errors.Join(err, storage.Write(ctx, open(t, root+"-beside"), key, nil), storage.Write(ctx, store, key, []byte("rows"))); err != nil {
		t.Fatal(err)
	}
	aborted.Abort()
	if !slices.Equal(keys(), []string{key + " 4"}) {
		t.Errorf("it lists %q", keys())
	}

	store = open(t, root) // with an empty cache
	data, readErr := store.Read(ctx, key)
	size, sizeErr := store.Size(ctx, key)
	path, localErr := store.Local(ctx, key)
	local, err := os.ReadFile(path)
	if err := errors.Join(readErr, sizeErr, localErr, err); err != nil || string(data) != "rows" || string(local) != "rows" || size != 4 {
		t.Errorf("got %q, %q, %d, %v", data, local, size, err)
	}

	if err := errors.Join(store.Remove(ctx, key), store.Remove(ctx, key)); err != nil || keys() != nil {
		t.Errorf("after removing it, got %q, %v", keys(), err)
	}
	_, readErr = store.Read(ctx, key)
	_, sizeErr = store.Size(ctx, key)
	_, localErr = store.Local(ctx, key)
	for _, err := range []error{readErr, sizeErr, localErr} {
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing file gives %v", err)
		}
	}
	for _, outside := range []string{"../" + filepath.Base(root) + "-beside/" + key, "/" + key, ""} {
		if _, err := store.Read(ctx, outside); err == nil || storage.Write(ctx, store, outside, nil) == nil || store.Remove(ctx, outside) == nil {
			t.Errorf("%q was taken for a key", outside)
		}
	}
}

// faultyS3 points the SDK at a server of the test's own, and at nothing else.
func faultyS3(t *testing.T, handler http.HandlerFunc) storage.Store {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_ENDPOINT_URL_S3": server.URL, "AWS_EC2_METADATA_DISABLED": "true", "AWS_MAX_ATTEMPTS": "2",
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test-secret", "AWS_PROFILE": "", "AWS_CONFIG_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	return open(t, "s3://bucket/lake")
}

func TestS3RetriesWhatBreaksOff(t *testing.T) {
	var puts, gets atomic.Int32
	var received atomic.Value
	store := faultyS3(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.Method == http.MethodPut && puts.Add(1) == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.Method == http.MethodPut:
			received.Store(string(body))
		default:
			w.Header().Set("Content-Length", "4")
			_, _ = w.Write([]byte("rows")[:min(2*gets.Add(1), 4)])
		}
	})
	if err := storage.Write(t.Context(), store, "a", []byte("rows")); err != nil || received.Load() != "rows" {
		t.Errorf("it sent %q, %v", received.Load(), err)
	}
	path, err := store.Local(t.Context(), "b")
	if data, _ := os.ReadFile(path); err != nil || string(data) != "rows" {
		t.Errorf("it fetched %q, %v", data, err)
	}
}

func TestS3RefusalIsNoMissingFile(t *testing.T) {
	store := faultyS3(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, "<Error><Code>ExpiredToken</Code><Message>The token has expired.</Message></Error>")
	})
	_, err := store.Read(t.Context(), "a")
	for _, err := range []error{err, storage.Write(t.Context(), store, "a", nil), store.Remove(t.Context(), "a"), store.Walk(t.Context(), nil)} {
		if !errors.Is(err, storage.ErrUnavailable) || !strings.Contains(err.Error(), "s3://bucket/lake/") || !strings.Contains(err.Error(), "The token has expired") {
			t.Errorf("got %v", err)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(os.Getenv("LAKEPACT_CACHE_DIR"), "s3", "*")); len(left) > 0 {
		t.Errorf("the cache holds %q", left)
	}
}

func TestCacheForgetsWhatIsNotUsed(t *testing.T) {
	store := faultyS3(t, func(http.ResponseWriter, *http.Request) {})
	old, err := store.Local(t.Context(), "old")
	recent, _ := store.Local(t.Context(), "recent")
	if err = errors.Join(err, os.Chtimes(old, time.Time{}, time.Now().AddDate(0, 0, -8))); err != nil {
		t.Fatal(err)
	}
	later, _ := storage.Open("s3://bucket/lake")
	if _, err := later.Local(t.Context(), "other"); err != nil {
		t.Fatal(err)
	}
	_, oldErr := os.Stat(old)
	if _, recentErr := os.Stat(recent); oldErr == nil || recentErr != nil {
		t.Errorf("the old copy gives %v, and the recent one %v", oldErr, recentErr)
	}
}
