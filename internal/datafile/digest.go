package datafile

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// readingVersion rises when some file is read as other rows than before, so that tables loaded from files are loaded again.
const readingVersion = 2

// Digest changes when the rows of the files may have. It goes by content and by key=value folders, so it is the
// same in a fresh checkout.
func Digest(ctx context.Context, patterns []string, opts Options) (string, error) {
	paths, err := Expand(patterns)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		stop := context.AfterFunc(ctx, func() { closeReader(file) })
		size, err := io.Copy(hash, file)
		stop()
		closeReader(file)
		if err != nil {
			return "", err
		}
		_, _ = fmt.Fprintf(hash, "%d %d %q %q\n", readingVersion, size, filepath.Ext(path), foldersOf(opts.Root, path))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}
