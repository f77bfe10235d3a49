package store

import (
	"errors"
	"slices"
	"testing"
)

func TestOnlyAnUnflushedWriteSkipsTheWaitForTheDisk(t *testing.T) {
	ctx, folder := t.Context(), t.TempDir()
	db, err := OpenFolder(ctx, folder, false, func(*Conn) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	var got []string
	write := func(c *Conn) error {
		c.Exec("INSERT INTO settings VALUES (?, 'x')", NewID(4))
		got = append(got, c.Query("SELECT synchronous || ' ' || (SELECT count(*) FROM settings) FROM pragma_synchronous").Texts()...)
		return nil
	}
	err = errors.Join(db.Write(ctx, write), db.WriteUnflushed(ctx, write), db.Write(ctx, write))
	// SQLite's FULL is 2 and its NORMAL is 1. Each write sees those before it.
	if want := []string{"2 1", "1 2", "2 3"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
