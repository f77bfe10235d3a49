package analyzer

import "testing"

func fingerprintOf(t *testing.T, query string) string {
	t.Helper()
	plan, err := mustCheck(t, testSetup(""), map[string]string{"a.sql": query}).Plan()
	if err != nil {
		t.Fatal(err)
	}
	return plan.Steps[0].Fingerprint
}

// Catalogs hold this digest, so a model with another would run again.
func TestFingerprintStaysAsStored(t *testing.T) {
	const query = "-- lakepact: materialization_strategy = REPLACE\n-- lakepact: column id: Annotated[Int64, PrimaryKey]\n" +
		"-- lakepact: column tags: list[Int64]\nSELECT 1::BIGINT AS id, [2::BIGINT] AS tags\n"
	if got := fingerprintOf(t, query); got != "97c4b252b96c15db5d7eb647fe7701c7" {
		t.Errorf("got %s", got)
	}
}

func TestFingerprintFollowsChecks(t *testing.T) {
	seen := map[string]bool{}
	for _, options := range []string{"", `, checks={"c": "id > 0"}`, `, checks={"c": "id > 1"}`} {
		plan, err := mustCheck(t, testSetup(""), map[string]string{
			"a.sql":      "-- lakepact: materialization_strategy = REPLACE\n-- lakepact: output_schema = Row\nSELECT id FROM orders",
			"schemas.py": "from lakepact import *\nclass Row(TableSchema" + options + "):\n    id: Int64\n",
		}).Plan()
		if err != nil {
			t.Fatal(err)
		}
		seen[plan.Steps[0].Fingerprint] = true
	}
	if len(seen) != 3 {
		t.Errorf("three contracts have %d fingerprints", len(seen))
	}
}
