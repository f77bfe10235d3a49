package storage

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"
)

// Remote is a Store whose files must be fetched, so that it pays to fetch only parts.
type Remote interface {
	// HasCopy reports whether Local would fetch nothing.
	HasCopy(key string) bool
	// Excerpt returns a path on this machine with some ranges of a file, each in its place,
	// and the ending after the last. Between the ranges are zeros, which take no room.
	Excerpt(ctx context.Context, key string, ranges []Range, ending []byte) (string, error)
}

// Range is the bytes from From up to, but without, To.
type Range struct{ From, To int64 }

func (b *bucket) HasCopy(key string) bool {
	_, found, _ := b.cache.find(b.name, b.prefix, key) // Local reports the error
	return found
}

func (b *bucket) Excerpt(ctx context.Context, key string, ranges []Range, ending []byte) (string, error) {
	path, found, err := b.cache.find(b.name, b.prefix, fmt.Sprintf("%s %v %x", key, ranges, sha256.Sum256(ending)))
	if found || err != nil {
		return path, err
	}
	return path, b.cache.put(path, func(file *os.File) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(8)
		var end int64
		for _, r := range ranges {
			end = max(end, r.To)
			group.Go(func() error { return b.downloadRange(ctx, key, r, file) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		_, err := file.WriteAt(ending, end)
		return err
	})
}

func (b *bucket) downloadRange(ctx context.Context, key string, r Range, file *os.File) error {
	return b.on(ctx, "read", key, func(client *s3.Client, object *string) error {
		request := &s3.GetObjectInput{Bucket: &b.name, Key: object, Range: new(fmt.Sprintf("bytes=%d-%d", r.From, r.To-1))}
		return get(ctx, client, request, func(body io.Reader) error {
			_, err := io.CopyN(io.NewOffsetWriter(file, r.From), body, r.To-r.From)
			if errors.Is(err, io.EOF) {
				return errors.New("it is shorter than is recorded")
			}
			return err
		})
	})
}

// skipToRange is for a server that answers with the whole file, as HTTP allows.
func skipToRange(body io.Reader, header string) {
	var from int64
	_, _ = fmt.Sscanf(header, "bytes=%d-", &from) // downloadRange wrote it
	_, _ = io.CopyN(io.Discard, body, from)       // the next read fails too
}
