package run

import (
	"strings"
	"testing"

	"github.com/lakepact/lakepact/parsers"
)

func TestValuesOfEach(t *testing.T) {
	project := parsers.ParseProject("lakepact.yml", "parameters: {day: {type: date}, n: {type: int}, s: {type: str}, at: {type: timestamp}, key: {type: secret}}")
	for flag, want := range map[string]string{
		"day=2028-02-28..2028-03-01":                 "2028-02-28 2028-02-29 2028-03-01",
		"day=1969-12-31..1970-01-01, 2026-01-01":     "1969-12-31 1970-01-01 2026-01-01",
		"day=2026-01-01..2026-01-01":                 "2026-01-01",
		"at=2026-01-01..2026-01-02":                  "2026-01-01 00:00:00.000000 2026-01-02 00:00:00.000000",
		"n=-1..1,9,7":                                "-1 0 1 9 7",
		"n=9223372036854775806..9223372036854775807": "9223372036854775806 9223372036854775807",
		"s=north,a=b":                                "north a=b",
		"s=08..10":                                   "08 09 10",
		"n=3..1":                                     "--each n: the range 3..1 ends before it starts; write 1..3",
		"n=1..10001":                                 "--each n: it has more than the limit of 10000 values",
		"n=1..10000,0":                               "--each n: it has more than the limit of 10000 values",
		"n=0..99999999999999999999999":               "--each n: it has more than the limit of 10000 values",
		"n=1..3,02":                                  "--each n: it has 02 twice",
		"n=1,,2":                                     "--each n: a value is missing",
		"n=":                                         "--each n: a value is missing",
		"n=1..":                                      `--each n: "1.." is not a range`,
		"s=a..c":                                     `--each s: "a..c" is not a range`,
		"day=2026-02-27..2026-02-30":                 `--each day: "2026-02-27..2026-02-30" is not a range`,
		"day=1..2":                                   `--each day: "1" is not a value of type date`,
		"dya=1":                                      `lakepact.yml declares no parameter "dya"`,
		"key=a,b":                                    "--each cannot take the secret key,",
		"day":                                        "--each takes NAME=",
	} {
		_, values, err := parseEach(project, flag)
		var texts []string
		for _, value := range values {
			texts = append(texts, value.Text)
		}
		if got := strings.Join(texts, " "); err == nil && got != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s gives %q, %v; want %s", flag, got, err, want)
		}
	}
}
