package spark

import (
	"net"
	"os"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/spark/sparksql"
)

func TestAddresses(t *testing.T) {
	a, err := parseAddress("sc://spark.test/;token=a%2Bb;user_id=ana;x-cluster=7")
	if err != nil || a.host != "spark.test:15002" || !a.secure || a.user != "ana" || a.headers.Get("x-cluster")[0] != "7" {
		t.Errorf("%+v, %v", a, err)
	}
	for _, bad := range []string{"", "spark://host", "sc://host/path", "sc://host/;hunter2", "sc://me:hunter2@host"} {
		if _, err := parseAddress(bad); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", bad, err)
		}
	}
}

func TestAServerThatHangsUpIsNamed(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	_, err = Open(t.Context(), "sc://"+listener.Addr().String(), nil)
	if err == nil || !strings.Contains(err.Error(), "cannot reach Spark at "+listener.Addr().String()) {
		t.Error(err)
	}
}

func TestSparkBindsAndAnalyzes(t *testing.T) {
	if os.Getenv("LAKEPACT_TEST_SPARK") == "" {
		t.Skip("run under scripts/with-spark")
	}
	s, err := Open(t.Context(), os.Getenv("LAKEPACT_TEST_SPARK"), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	const text = `it's \ ${x} :n`
	err = s.View(t.Context(), "v", "SELECT :s = "+Literal(text)+" AS s, :n AS n, :f AS f, :d AS d, :t AS t, map(:b, array(1.50)) AS m", []Argument{
		{Name: "s", Value: text}, {Name: "n", Value: int64(-3)}, {Name: "f", Value: 0.5}, {Name: "b", Value: false},
		{"d", int64(-1), contract.Date32}, {"t", int64(1), contract.TimestampMicro},
	})
	if err != nil {
		t.Fatal(err)
	}
	columns, err := s.Columns(t.Context(), "SELECT * FROM v")
	const want = "STRUCT<`s`: BOOLEAN, `n`: BIGINT, `f`: DOUBLE, `d`: DATE, `t`: TIMESTAMP_NTZ, `m`: MAP<BOOLEAN, ARRAY<DECIMAL(3,2)>>>"
	if got, _ := sparksql.TypeName(contract.StructOf(columns...)); err != nil || got != want {
		t.Errorf("%s, %v", got, err)
	}
	rows, err := s.Query(t.Context(), "SELECT concat_ws(' ', s, n, f, d, t) FROM v")
	if err != nil || !rows.Next() {
		t.Fatal(err)
	}
	if got := rows.RecordBatch().Column(0).ValueStr(0); got != "true -3 0.5 1969-12-31 1970-01-01 00:00:00.000001" {
		t.Error(got)
	}
	if err := s.Exec(t.Context(), "SELECT nope FROM v"); err == nil || !strings.Contains(err.Error(), "`nope`") || strings.Contains(err.Error(), "Project") {
		t.Error(err)
	}
}
