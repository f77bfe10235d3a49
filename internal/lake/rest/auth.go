package rest

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"

	"github.com/lakepact/lakepact/internal/loopback"
)

func (s *server) authorize(r *http.Request, write bool) error {
	if s.ReadToken == "" && s.WriteToken == "" {
		// Otherwise any web page could reach an open server through its visitor's browser.
		if r.Header.Get("Origin") != "" || !loopback.Is((&url.URL{Host: r.Host}).Hostname()) {
			return fail(http.StatusForbidden, "ForbiddenException", "a server without a token answers only programs that call it as localhost")
		}
		return nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	reads, writes := isToken(token, s.ReadToken), isToken(token, s.WriteToken)
	switch {
	case !strings.EqualFold(scheme, "Bearer") || !reads && !writes:
		return fail(http.StatusUnauthorized, "NotAuthorizedException", "the bearer token is missing or wrong; set the client's token property")
	case write && !writes:
		return fail(http.StatusForbidden, "ForbiddenException", "this token only reads")
	}
	return nil
}

// Admits reports whether a request may at least read.
func (o Options) Admits(r *http.Request) bool {
	return (&server{Options: o}).authorize(r, false) == nil
}

// isToken takes the same time whatever was guessed.
func isToken(given, want string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(want))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && want != ""
}
