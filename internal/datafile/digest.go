package datafile

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"
)

// readingVersion rises when some file is read as other rows than before, so that tables loaded from files are loaded again.
const readingVersion = 2

// Digest changes when the rows of the files may have. It goes by content and by key=value folders, so it is the
// same in a fresh checkout. A file in a bucket counts by its stamp, and is not fetched.
func Digest(ctx context.Context, patterns []string, opts Options) (string, error) {
	listing, err := opts.listing(ctx, patterns)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	for _, file := range listing.Files {
		var size int64
		if file.Stamp != "" {
			_, _ = io.WriteString(hash, file.Stamp)
		} else if size, err = copyFile(ctx, hash, file.path); err != nil {
			return "", err
		}
		_, _ = fmt.Fprintf(hash, "%d %d %q %q\n", readingVersion, size, filepath.Ext(file.Name), foldersOf(opts.Root, file.Name))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

func copyFile(ctx context.Context, to io.Writer, path string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer closeReader(file)
	defer context.AfterFunc(ctx, func() { closeReader(file) })()
	return io.Copy(to, file)
}

// ErrNotAFile is the error for standard input or a pipe, which can be read only once.
var ErrNotAFile = errors.New("it is a stream and not a file")

// Content is the same for copies of a file that is on this machine. Its key=value folders count, since they may give it columns.
func (f File) Content(ctx context.Context, opts Options) (string, error) {
	in := input{name: f.Name}
	info, err := os.Stat(f.path)
	if f.path == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return "", ErrNotAFile
	}
	hash := xxh3.New()
	if _, err := copyFile(ctx, hash, f.path); err != nil {
		return "", in.fault(cmp.Or(ctx.Err(), err))
	}
	for _, folder := range foldersOf(opts.Root, f.Name) {
		_, _ = fmt.Fprintf(hash, "\x00%q=%q", folder.key, folder.value)
	}
	return fmt.Sprintf("%x", hash.Sum128().Bytes()), nil
}
