package catalog

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/lakepact/lakepact/contract"
)

// A contract without row checks is stored bare, which is format 1. One with them has the later format.
const checksFormat = 2

// laterContract is the body of a contract past format 1. A reader of format 1 looks for no version and skips
// unknown keys, so it is given a column whose type it refuses, and its report of damage quotes that type.
const (
	laterPrefix   = `{"format":`
	laterContract = laterPrefix + `%[1]d,"columns":[{"type":{"kind":"nothing is damaged: this is format %[1]d, so upgrade Lakepact"}}],"contract":%[2]s}`
)

func (s *session) encodeContract(c contract.Contract) string {
	if len(c.Checks) == 0 {
		return s.encode(c)
	}
	return fmt.Sprintf(laterContract, checksFormat, s.encode(c))
}

func (s *session) decodeContract(id string, body []byte) (c contract.Contract) {
	if !bytes.HasPrefix(body, []byte(laterPrefix)) {
		s.decode("contract", id, body, &c)
		return c
	}
	var later struct {
		Format   int             `json:"format"`
		Contract json.RawMessage `json:"contract"`
	}
	s.decode("contract", id, body, &later)
	if later.Format > checksFormat {
		s.Fail(fmt.Errorf("a contract in the catalog %s has format %d, and this Lakepact reads up to format %d; upgrade Lakepact",
			s.catalog.Location(), later.Format, checksFormat))
		return c
	}
	s.decode("contract", id, later.Contract, &c)
	return c
}
