package ingest_test

import (
	"testing"

	"github.com/lakepact/lakepact/contract"
)

func TestAnAppendMayAddAReferenceToItsOwnTable(t *testing.T) {
	l := newLake(t)
	id := contract.Column{Name: "id", Type: contract.Of(contract.Int32)}
	parent := contract.Column{Name: "parent", Type: contract.Of(contract.Int32), Nullable: true}
	base := l.write("FROM (VALUES (1, NULL), (2, 1), (3, 4)) AS v(id, parent)", declaring(id, parent))
	parent.Constraints = []contract.Constraint{{Kind: contract.References, Table: "public.t", Column: "id"}}

	l.refuses(`1 value not found in column "id"`, "SELECT 5 AS id, 1 AS parent", appending(base), declaring(id, parent))
	next := l.write("SELECT 4 AS id, 1 AS parent", appending(base), declaring(id, parent))
	l.expect(next, "FROM t ORDER BY id", "1,NULL 2,1 3,4 4,1")
}
