package spark

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strings"

	"google.golang.org/grpc/metadata"
)

// address is a connection string: sc://host[:port][/;key=value;…].
type address struct {
	host, user string
	secure     bool
	headers    metadata.MD
	// options are the connection string's own, without a session or a user.
	options string
}

// An error never repeats the text, which may hold a token.
var errAddress = errors.New("a Spark Connect address reads sc://HOST[:PORT][/;token=TOKEN;use_ssl=true]")

func parseAddress(text string) (address, error) {
	base, options, _ := strings.Cut(text, ";")
	parsed, err := url.Parse(base)
	if err != nil || parsed.Scheme != "sc" || parsed.Hostname() == "" || parsed.User != nil || len(parsed.Path) > 1 {
		return address{}, errAddress
	}
	a := address{host: net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), "15002")), user: "lakepact", headers: metadata.MD{}}
	for _, option := range strings.FieldsFunc(options, func(r rune) bool { return r == ';' }) {
		key, escaped, found := strings.Cut(option, "=")
		value, err := url.PathUnescape(escaped)
		if !found || err != nil {
			return address{}, errAddress
		}
		switch key {
		case "user_id":
			a.user = value
			continue
		case "session_id":
			continue
		case "user_agent":
		case "use_ssl":
			a.secure = a.secure || strings.EqualFold(value, "true")
		case "token":
			// As in PySpark, a token leaves this machine only over TLS.
			a.secure = a.secure || parsed.Hostname() != "localhost"
			a.headers.Set("authorization", "Bearer "+value)
		default:
			a.headers.Set(key, value)
		}
		a.options += ";" + option
	}
	return a, nil
}

// Secrets returns what must not be shown of a connection string.
func Secrets(text string) []string {
	a, _ := parseAddress(text)
	var secrets []string
	for _, value := range a.headers.Get("authorization") {
		secrets = append(secrets, strings.TrimPrefix(value, "Bearer "))
	}
	return secrets
}
