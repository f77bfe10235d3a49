package catalog

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/store"
)

func TestOnlyAContractWithChecksIsRefusedAsFormat1(t *testing.T) {
	l := newLake(t)
	plain, checked := columns("n"), columns("n")
	checked.Checks = []contract.Check{{Name: "some", Condition: "n % 2 > 0"}}
	for _, c := range []contract.Contract{plain, checked} {
		s := l.session(ctx, &store.Conn{})
		body := []byte(s.encodeContract(c))
		if got := s.decodeContract("id", body); !reflect.DeepEqual(got, c) {
			t.Errorf("%s reads back as %+v", body, got)
		}
		err := json.Unmarshal(body, new(contract.Contract))
		if isRefused := err != nil && strings.Contains(err.Error(), "upgrade Lakepact"); isRefused != (len(c.Checks) > 0) {
			t.Errorf("as format 1, %s gives %v", body, err)
		}
	}
}
