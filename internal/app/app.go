// Package app has each operation once, with its JSON result. The command line,
// the language server and the MCP server only translate to and from it.
package app

import (
	"errors"
	"fmt"
	"io"

	"github.com/lakepact/lakepact/internal/workspace"
)

// formatVersion is the "version" of every JSON result.
const formatVersion = 1

// Env is what every operation starts from.
type Env struct {
	// Dir is the absolute working folder. Relative paths start there.
	Dir string
	// Catalog and Ref override the project's, unless they are "".
	Catalog, Ref string
	// Log takes progress, warnings and notes. It is never nil.
	Log io.Writer
	// Isolated keeps a query that crashes or hangs the binder from ending a server.
	Isolated bool
}

func (e Env) place() (workspace.Place, error) { return workspace.Locate(e.Dir, e.Catalog, e.Ref) }

// movedTo works in a project's folder. A catalog that was named may be relative to the old one, so it is resolved.
func (e Env) movedTo(place workspace.Place) Env {
	e.Dir = place.Root
	if e.Catalog != "" {
		e.Catalog = place.Catalog
	}
	return e
}

type refusal struct{ error }

func (refusal) Refusal()        {}
func (r refusal) Unwrap() error { return r.error }

// refuse makes the error of a sound request that the rules or the data do not allow.
func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// IsRefusal tells a refused operation from bad usage or a broken environment.
func IsRefusal(err error) bool {
	var marked interface{ Refusal() }
	return errors.As(err, &marked)
}
