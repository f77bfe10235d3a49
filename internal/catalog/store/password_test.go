package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
)

// The URLs are only parsed. Nothing connects.
func TestAPasswordGoesOnlyToHostsThatTheUserNamed(t *testing.T) {
	passfile := filepath.Join(t.TempDir(), "pgpass")
	if err := os.WriteFile(passfile, []byte("listed.invalid:*:*:*:listed\n*:*:*:*:anywhere\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PGPASSFILE", passfile)
	t.Setenv("PGHOST", "named.invalid")
	for _, c := range []struct{ location, environment, want string }{
		{"postgres://me@stranger.invalid/db", "secret", ""},
		{"postgres://me@stranger.invalid/db", "", ""},
		{"postgres://me@named.invalid,stranger.invalid/db", "secret", ""},
		{"postgres://me@127.0.0.1/db?host=stranger.invalid", "secret", ""},
		{"postgres://me@listed.invalid/db", "secret", ""},
		{"postgres://me@listed.invalid/db", "", "listed"},
		{"postgres://me@named.invalid/db", "secret", "secret"},
		{"postgres://me@127.0.0.1/db", "secret", "secret"},
		{"postgres://me:own@stranger.invalid/db", "secret", "own"},
	} {
		t.Setenv("PGPASSWORD", c.environment)
		config, err := pgx.ParseConfig(c.location)
		if err != nil {
			t.Fatal(err)
		}
		withholdPassword(config, c.location)
		if config.Password != c.want {
			t.Errorf("%s gets %q, not %q", c.location, config.Password, c.want)
		}
	}
}
