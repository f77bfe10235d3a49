package duck

import "testing"

func TestFailedPrepareGivesNoHandle(t *testing.T) {
	db, err := Open(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	conn, err := db.Connect()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if statement, err := conn.Prepare("FROM nowhere"); err == nil || statement.Ptr != nil {
		t.Errorf("got %v, %v", statement, err)
	}
}
