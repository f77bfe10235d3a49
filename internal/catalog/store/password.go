package store

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgpassfile"
	"github.com/jackc/pgx/v5"

	"github.com/lakepact/lakepact/internal/loopback"
)

// IsPostgres reports whether a catalog's location is a PostgreSQL URL.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// These match more than a URL parser would, so that a password with an unescaped @, / or # stays hidden.
var (
	passwordBeforeHost = regexp.MustCompile(`(?s)^([^:/]*://[^:]*):.*@`)
	passwordInQuery    = regexp.MustCompile(`(?i)([?&][a-z]*password=)[^&]*`)
)

// Redact returns a location without its passwords.
func Redact(location string) string {
	return passwordBeforeHost.ReplaceAllString(passwordInQuery.ReplaceAllString(location, "${1}xxxxx"), "${1}@")
}

// withholdPassword removes a password that came from the user's environment
// unless every host is this machine or one that the user tied it to. It reports whether it did.
func withholdPassword(config *pgx.ConnConfig, location string) bool {
	if parsed, err := url.Parse(location); err == nil {
		if own, _ := parsed.User.Password(); config.Password == cmp.Or(parsed.Query().Get("password"), own) {
			return false
		}
	}
	hosts := []string{config.Host}
	for _, fallback := range config.Fallbacks {
		hosts = append(hosts, fallback.Host)
	}
	if !slices.ContainsFunc(hosts, func(host string) bool { return !mayReceive(host, config) }) {
		return false
	}
	config.Password = ""
	return true
}

func mayReceive(host string, config *pgx.ConnConfig) bool {
	if loopback.Is(host) || filepath.IsAbs(host) || slices.Contains(strings.Split(os.Getenv("PGHOST"), ","), host) {
		return true
	}
	home, _ := os.UserHomeDir()
	file, err := pgpassfile.ReadPassfile(cmp.Or(os.Getenv("PGPASSFILE"), filepath.Join(home, ".pgpass")))
	if err != nil {
		return false
	}
	file.Entries = slices.DeleteFunc(file.Entries, func(e *pgpassfile.Entry) bool { return e.Hostname != host })
	return file.FindPassword(host, strconv.Itoa(int(config.Port)), config.Database, config.User) == config.Password
}
