// Package diskfull tells a full disk from other failures, and says so in one wording.
package diskfull

import (
	"errors"
	"fmt"
	"syscall"
)

// Err is in the chain of every error that this package has named.
var Err = errors.New("the disk is full")

// Is reports whether a write failed for lack of room, on the disk or in the user's quota.
func Is(err error) bool {
	return errors.Is(err, Err) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// Name puts the plain words before a full disk's error, once. It returns any other as it is.
func Name(err error) error {
	if !Is(err) || errors.Is(err, Err) {
		return err
	}
	return fmt.Errorf("%w: %w", Err, err)
}

// InLake is Name for a catalog's or a warehouse's disk, where garbage collection helps.
func InLake(err error) error {
	if !Is(err) || errors.Is(err, Err) {
		return err
	}
	return fmt.Errorf("%w; make room, for example with `lakepact gc`", Name(err))
}
