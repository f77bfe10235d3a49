package icemeta

import (
	"regexp"

	"github.com/lakepact/lakepact/internal/colname"
)

var namelessField = regexp.MustCompile(`("id":\d+,"name":)""`)

// nameTheNameless names each field that an earlier Lakepact stored without a name, since iceberg-go refuses the whole schema.
func nameTheNameless(document []byte) []byte {
	return namelessField.ReplaceAll(document, []byte(`$1"`+colname.Unnamed+`"`))
}
