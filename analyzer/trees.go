package analyzer

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/parsers/sql"
)

// trees holds the queries that one update has parsed. A snapshot keeps only their outlines.
type trees map[*file]*sql.Tree

// chunkSize bounds how much of DuckDB's output is in memory at once.
const chunkSize = 1024

// parse gives each text's tree. It is nil where DuckDB gave no answer.
func (s *Snapshot) parse(ctx context.Context, texts []string) ([]*sql.Tree, error) {
	parsed, clean := make([]*sql.Tree, len(texts)), make([]string, len(texts))
	parallel.Each(ctx, len(texts), func(i int) {
		var fault *sql.Fault
		if clean[i], fault = sql.Clean(texts[i]); fault != nil {
			parsed[i] = &sql.Tree{Text: texts[i], Outline: sql.Outline{Inexact: true, Faults: []sql.Fault{*fault}}}
		}
	})
	serialized, err := s.setup.Engine.Parse(ctx, clean)
	if err != nil {
		return nil, err
	}
	parallel.Each(ctx, len(texts), func(i int) {
		if parsed[i] == nil && serialized[i] != "" {
			parsed[i] = sql.Decode(serialized[i], clean[i])
		}
	})
	return parsed, ctx.Err()
}

// plant parses the files that have no tree yet.
func (u *update) plant(ctx context.Context, files []*file) error {
	files = slices.DeleteFunc(files, func(f *file) bool { return u.trees[f] != nil || f.declared.Unreadable })
	if u.trees == nil {
		u.trees = make(trees, len(files))
	}
	for chunk := range slices.Chunk(files, chunkSize) {
		texts := make([]string, len(chunk))
		for i, f := range chunk {
			texts[i] = f.text
		}
		parsed, err := u.parse(ctx, texts)
		if err != nil {
			return err
		}
		for i, f := range chunk {
			u.trees[f] = parsed[i]
		}
	}
	return nil
}

// outline finds what each of these SQL files reads, from the cache if it can.
func (u *update) outline(ctx context.Context, positions []int) error {
	key := func(f *file) Key { return keyOf("outline", string(f.key[:])) }
	missed := make([]*file, len(positions))
	parallel.Each(ctx, len(positions), func(i int) {
		if f := u.files[positions[i]]; !u.recall(key(f), &f.outline) {
			missed[i] = f
		}
	})
	missed = slices.DeleteFunc(missed, func(f *file) bool { return f == nil })
	if err := u.plant(ctx, slices.Clone(missed)); err != nil {
		return err
	}
	parallel.Each(ctx, len(missed), func(i int) {
		f := missed[i]
		f.outline = sql.Outline{Inexact: true}
		if tree := u.trees[f]; tree != nil {
			f.outline = tree.Outline
			u.remember(key(f), f.outline)
		}
	})
	return ctx.Err()
}
