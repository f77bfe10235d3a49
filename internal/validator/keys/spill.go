package keys

import (
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// A spill is a temporary file of chunks. It writes in the background, while more keys are dealt.
type spill struct {
	dir    string
	file   *os.File
	size   int64
	writes errgroup.Group
	failed atomic.Bool
	spare  chan []byte // chunks that have been written
}

type extent struct {
	offset int64
	size   int
}

const pendingWrites = 4

// write takes a chunk, and returns where it will be and an empty one to use instead, which may be nil.
func (s *spill) write(chunk []byte) (at extent, empty []byte, err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.dir, "lakepact-keys-"); err != nil {
			return at, nil, cannotSpill(err)
		}
		_ = os.Remove(s.file.Name()) // where an open file can be unlinked, even a kill leaves nothing
		s.writes.SetLimit(pendingWrites)
		s.spare = make(chan []byte, pendingWrites+1)
	}
	if s.failed.Load() {
		return at, nil, s.flush()
	}
	where := extent{s.size, len(chunk)}
	s.size += int64(len(chunk))
	s.writes.Go(func() error {
		_, err := s.file.WriteAt(chunk, where.offset)
		if err != nil {
			s.failed.Store(true)
		}
		select {
		case s.spare <- chunk[:0]:
		default:
		}
		return err
	})
	select {
	case empty = <-s.spare:
	default:
	}
	return where, empty, nil
}

// flush must precede reading.
func (s *spill) flush() error { return cannotSpill(s.writes.Wait()) }

func cannotSpill(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot set keys aside on disk; free some space, or point TMPDIR at a larger disk: %w", err)
}

func (s *spill) read(at extent, buffer []byte) ([]byte, error) {
	buffer = slices.Grow(buffer[:0], at.size)[:at.size]
	if _, err := s.file.ReadAt(buffer, at.offset); err != nil {
		return nil, fmt.Errorf("cannot read back the keys set aside on disk: %w", err)
	}
	return buffer, nil
}

// close ignores errors, since the contents are no longer needed.
func (s *spill) close() {
	if s.file != nil {
		_ = s.flush()
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
