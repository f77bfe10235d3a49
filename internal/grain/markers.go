package grain

import (
	"regexp"

	"github.com/lakepact/lakepact/internal/facts"
)

var (
	flagName = regexp.MustCompile(`(?i:^is_|current|latest|active|primary|default|deleted|flag)|^[iI]s[A-Z]`)
	endName  = regexp.MustCompile(`(?i:(^|[_ ])(to|end|ends|ended)($|[_ ])|validto|enddate|until|thru|expir)|[a-z](To|End)($|[A-Z])`)
)

// isMarker reports whether a column is named as a flag or as the end of a period, so that a test
// of it may pick one version of a row. That proves nothing, and only keeps a warning back.
func isMarker(c *facts.Column) bool {
	return flagName.MatchString(c.Name) || c.Type.Kind.IsTemporal() && endName.MatchString(c.Name)
}
