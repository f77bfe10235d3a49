package sparksql

import (
	"strings"
	"testing"
)

func TestEmbeddable(t *testing.T) {
	const kept = "'$a;\\'$b', r'\\', `$c`, \"$d\" /* $e; */ -- it's $f\n"
	if got := Embeddable("SELECT "+kept+`$Since, $"Start-Date";`, strings.ToLower); got != "SELECT "+kept+":since, :start_2d_date " {
		t.Error(got)
	}
}

func TestVolatile(t *testing.T) {
	for sql, want := range map[string]bool{
		"SELECT RAND () FROM t": true, "SELECT current_date": true, "SELECT unix_timestamp()": true,
		"SELECT unix_timestamp(at), uuid, 'now()' FROM t -- rand()": false, "SELECT $current_date": false,
	} {
		if Volatile(sql) != want {
			t.Errorf("%s: not %v", sql, want)
		}
	}
}

func TestParametersFollowSparksQuotes(t *testing.T) {
	var names []string
	for _, p := range Parameters(`SELECT 'it\'s $not', $a, "\"$nor", ${env:HOME}, $größe`) {
		names = append(names, p.Name)
	}
	if got := strings.Join(names, " "); got != "a größe" {
		t.Error(got)
	}
}
