package datafile

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// A File is one that a pattern matched.
type File struct {
	// Name is its path or its URL.
	Name string
	// Stamp changes with the content of a file in a bucket. A local file has none.
	Stamp string

	// path is where it is on this machine, once it is.
	path string
}

// A Listing is the files that some patterns matched at one moment.
type Listing struct {
	Files []File

	notes   notes
	buckets Buckets
}

// List finds the files of each path, URL or glob, in name order. It reads none.
func List(ctx context.Context, patterns []string, opts Options) (*Listing, error) {
	l := &Listing{buckets: opts.Buckets}
	for _, pattern := range patterns {
		if IsURL(pattern) {
			if err := l.addObjects(ctx, pattern); err != nil {
				return nil, err
			}
			continue
		}
		paths, err := expand([]string{pattern}, &l.notes)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			l.Files = append(l.Files, File{Name: path, path: path})
		}
	}
	return l, nil
}

func (o Options) listing(ctx context.Context, patterns []string) (*Listing, error) {
	if o.Listed != nil {
		return o.Listed, nil
	}
	return List(ctx, patterns, o)
}

// Fetch brings the files that are in buckets to this machine, as they were when they were listed.
func (l *Listing) Fetch(ctx context.Context) error {
	downloads, ctx := errgroup.WithContext(ctx)
	downloads.SetLimit(8)
	for i := range l.Files {
		if file := &l.Files[i]; file.path == "" && file.Stamp != "" {
			downloads.Go(func() (err error) {
				bucket, key := splitURL(file.Name)
				file.path, err = l.buckets.Local(ctx, bucket, key, file.Stamp)
				return err
			})
		}
	}
	return downloads.Wait()
}
