package sqlflow_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
)

// checked has the tables of keyed, with every order of small values and nulls, and one of other types. The table two keeps a check.
func checked(t *testing.T) *engine {
	return openEngine(t, `
		CREATE TABLE lax AS FROM (VALUES (0), (1), (2), (NULL)) x(a), (VALUES (0), (1), (2), (NULL)) y(b), (VALUES (1), (NULL)) z(c);
		CREATE TABLE one (a INT NOT NULL, b INT, c INT);
		INSERT INTO one VALUES (0, 2, 1), (1, 1, 1), (2, 0, 3), (3, NULL, 2), (-1, 2, NULL);
		CREATE TABLE two (a INT, b INT, c INT);
		INSERT INTO two VALUES (0, 1, 1), (1, 2, 0), (NULL, 0, 2), (2, NULL, NULL), (-2, 7, 7);
		CREATE TABLE mixed (f DOUBLE, g FLOAT, d DECIMAL(4, 2), s VARCHAR, day DATE, n BIGINT);
		INSERT INTO mixed VALUES ('nan', 0.1, 0.5, '10', '2026-01-01', 9007199254740993), (0.5, 'nan', 1.25, 'B', '2026-01-02', 1),
			(9007199254740992, 1, NULL, 'a', NULL, 9007199254740993), (NULL, NULL, -0.01, NULL, '2025-12-31', NULL)`)
}

// provedChecks gives a verdict on each condition, and fails the test if DuckDB finds a row that breaks a proved one.
func (e *engine) provedChecks(t *testing.T, sql string, conditions ...string) (proved []bool, rows int, err error) {
	t.Helper()
	bound, err := e.bind(sql)
	if err != nil {
		return nil, 0, err
	}
	found, err := e.Strings("SELECT (" + strings.Join(conditions, ")::VARCHAR, (") + ")::VARCHAR FROM (" + sql + ") LIMIT 2000")
	if err != nil {
		return nil, 0, err
	}
	request := e.request(parse(sql), bound)
	request.Checks = func(table string) []contract.Check {
		return map[string][]contract.Check{"two": {{Name: "order", Condition: "a < b"}}}[table]
	}
	for i, condition := range conditions {
		request.Declared.Checks = append(request.Declared.Checks, contract.Check{Name: fmt.Sprint(i), Condition: condition})
	}
	proved = make([]bool, len(conditions))
	for i, verdict := range sqlflow.Infer(request).Checks {
		proved[i] = verdict.Proved
		for _, row := range found {
			if verdict.Proved && row[i] == "false" {
				t.Errorf("%s\nwas proved to keep %s, and a row breaks it", sql, conditions[i])
				break
			}
		}
	}
	return proved, len(found), nil
}

func TestChecks(t *testing.T) {
	e := checked(t)
	eachCase(t, "checks.txt", func(line string) (described []string) {
		parts := strings.Split(line, "  ? ")
		proved, _, err := e.provedChecks(t, parts[0], parts[1:]...)
		if err != nil {
			return []string{err.Error()}
		}
		for _, isProved := range proved {
			described = append(described, map[bool]string{true: "proved", false: "open"}[isProved])
		}
		return described
	})
}

func randomCondition(random *rand.Rand, depth int) string {
	pick := func(options string) string {
		all := templates(options)
		return all[random.IntN(len(all))]
	}
	value := func() string { return pick(`a; a; b; b; c; a + 1; a % 2; coalesce(b, 0); b::DOUBLE`) }
	if depth > 0 && random.IntN(2) == 0 {
		form := pick(`(%s) AND (%s); (%s) OR (%s); NOT ((%s) AND (%s)); (%s) IS NOT FALSE AND (%s); coalesce(%s, true) OR (%s) IS TRUE`)
		return fmt.Sprintf(form, randomCondition(random, depth-1), randomCondition(random, depth-1))
	}
	if random.IntN(4) == 0 {
		return value() + " " + pick(`IS NULL; IS NOT NULL; IN (0, 1); NOT IN (1, NULL); IN (b, 2); BETWEEN 1 AND b; NOT BETWEEN b AND c`)
	}
	return value() + " " + pick(`<; <=; >; >=; =; <>; IS DISTINCT FROM`) + " " + pick(`a; b; b; c; 0; 1; 2; 0.5; NULL`)
}

// TestRandomChecks puts a filter above, below or beside a random query, and asks about that filter and other conditions.
func TestRandomChecks(t *testing.T) {
	e := checked(t)
	must(t, e.Exec("PRAGMA disable_optimizer"))
	tries, proved := effort(300), 0
	for seed := range tries {
		random := rand.New(rand.NewPCG(uint64(seed), 5))
		conditions := []string{"a < b", "a = b", "a IS NOT NULL", randomCondition(random, 2)}
		for range 8 {
			conditions = append(conditions, randomCondition(random, 1))
		}
		form, filtered := keyedForms[seed%len(keyedForms)], "(FROM #Q WHERE "+conditions[3]+")"
		switch random.IntN(3) {
		case 0:
			form = "FROM (" + form + ") WHERE " + conditions[3]
		case 1:
			form = strings.Replace(form, "#Q", filtered, 1)
		default:
			form = strings.ReplaceAll(form, "#Q", filtered)
		}
		verdicts, rows, _ := e.provedChecks(t, keyedQuery(random, form, seed%2), conditions...)
		for _, isProved := range verdicts {
			if isProved && rows > 0 {
				proved++
			}
		}
	}
	t.Logf("%d checks were proved of queries with rows", proved)
	if proved < tries/2 {
		t.Error("the queries test too little")
	}
}
