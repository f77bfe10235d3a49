package literals

import (
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/duck"
)

func TestEveryZoneOfTheEngineIsListed(t *testing.T) {
	db, err := duck.Open(map[string]string{"threads": "1"})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	conn, err := db.Connect()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	rows, err := conn.Strings("SELECT name FROM pg_timezone_names()")
	if err != nil || len(rows) < 500 {
		t.Fatalf("%d zones: %v", len(rows), err)
	}
	for _, row := range rows {
		// ICU also has three letters for some zones, which Python's libraries refuse.
		if zone := row[0]; len(zone) > 3 && (IsNoZone(zone) || IsNoZone(strings.ToLower(zone))) {
			t.Errorf("zones.txt lacks %s", zone)
		}
	}
}
