package restclient

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/lakepact/lakepact/internal/loopback"
)

const (
	// tokenVariable goes only to a catalog that the user named. A project's own
	// file could otherwise collect it from whoever opens that project.
	tokenVariable = "LAKEPACT_CATALOG_TOKEN"
	// hostTokensVariable holds HOST=TOKEN pairs, separated by commas or spaces.
	hostTokensVariable = "LAKEPACT_HOST_TOKENS"

	credentialsFile = "credentials.yml"
)

// credential is one host's entry in the user's credentials file.
type credential struct {
	Token        string `yaml:"token"`
	ClientID     string `yaml:"client_id"`
	ClientSecret string `yaml:"client_secret"`
	Scope        string `yaml:"scope"`
	TokenURL     string `yaml:"token_url"`

	Headers map[string]string `yaml:"headers"`
	// SigV4 takes the place of any token.
	SigV4 *sigV4 `yaml:"sigv4"`
}

// tokens gives a fixed bearer token, or signs in for one whenever the last has expired.
type tokens struct {
	signIn *clientcredentials.Config
	mu     sync.Mutex
	token  *oauth2.Token
}

func (c credential) tokens(catalog *url.URL) *tokens {
	switch {
	case c.Token != "":
		return &tokens{token: &oauth2.Token{AccessToken: strings.TrimSpace(c.Token)}}
	case c.ClientID == "" && c.ClientSecret == "":
		return nil
	}
	return &tokens{signIn: &clientcredentials.Config{
		ClientID: c.ClientID, ClientSecret: c.ClientSecret, Scopes: []string{cmp.Or(c.Scope, "catalog")},
		TokenURL: cmp.Or(c.TokenURL, root(catalog)+"/v1/oauth/tokens"), AuthStyle: oauth2.AuthStyleInParams,
	}}
}

// credentialFor returns the host's entry in the user's file, with the environment's token in place of its own.
func credentialFor(catalog *url.URL, chosen bool) (found credential, _ error) {
	token := environmentToken(catalog, chosen)
	byHost, err := readCredentials()
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable && token != "" {
		err = nil // A container's user often has no right to its home folder.
	}
	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		if names(host, catalog) {
			found = byHost[host]
		}
	}
	if found.SigV4 != nil && found.SigV4.Service == "" {
		err = fmt.Errorf("in %s, sigv4 for %s needs a service, such as glue or s3tables", credentialsPath(), catalog.Host)
	}
	found.Token = cmp.Or(token, found.Token)
	return found, err
}

func environmentToken(catalog *url.URL, chosen bool) string {
	if token := os.Getenv(tokenVariable); chosen && token != "" {
		return token
	}
	for _, pair := range strings.Fields(strings.ReplaceAll(os.Getenv(hostTokensVariable), ",", " ")) {
		if host, token, _ := strings.Cut(pair, "="); names(host, catalog) {
			return token
		}
	}
	return ""
}

// credentialsPath is "" if the user has no folder for settings. A relative one could lie in a stranger's project.
func credentialsPath() string {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if home, err := os.UserHomeDir(); dir == "" && err == nil {
		dir = filepath.Join(home, ".config")
	}
	if !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, "lakepact", credentialsFile)
}

func readCredentials() (byHost map[string]credential, _ error) {
	path := credentialsPath()
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	// The decoder's own message may quote a secret.
	if err := decoder.Decode(&byHost); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s must map each host to its token; or to its client_id, client_secret, scope and token_url; "+
			"or to sigv4, with a service, region and profile; and may add headers, by name", path)
	}
	return byHost, nil
}

// names reports whether a key names the catalog's host and port. A bare host
// means HTTPS, so that a project cannot have a token sent in the clear.
func names(key string, catalog *url.URL) bool {
	if !strings.Contains(key, "://") {
		key = "https://" + key
		if loopback.Is(catalog.Hostname()) {
			key = catalog.Scheme + strings.TrimPrefix(key, "https")
		}
	}
	named, err := url.Parse(key)
	return err == nil && sameOrigin(named, catalog)
}

// credentialKey returns the shortest key that names the catalog.
func credentialKey(catalog *url.URL) string {
	if names(catalog.Host, catalog) {
		return catalog.Host
	}
	return catalog.Scheme + "://" + catalog.Host
}

func hostPort(u *url.URL) string {
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
}

func (t *tokens) get(ctx context.Context) (string, error) {
	if t == nil {
		return "", nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.signIn != nil && !t.token.Valid() {
		token, err := t.signIn.Token(ctx)
		// The library's message quotes the reply, which may echo the secret.
		if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
			err = signInRefusal(refused.Response)
		}
		if err != nil {
			return "", fmt.Errorf("signing in: %w", err)
		}
		t.token = token
	}
	return t.token.AccessToken, nil
}

func signInRefusal(reply *http.Response) error {
	if isTransient(reply.StatusCode) {
		return transient{fmt.Errorf("it answered %d", reply.StatusCode), retryAt(reply.Header)}
	}
	return fmt.Errorf("it answered %d; check client_id, client_secret and scope", reply.StatusCode)
}

// renew forgets a token that was refused, and reports whether another can be had.
func (t *tokens) renew(refused string) bool {
	if t == nil || t.signIn == nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.token != nil && t.token.AccessToken == refused {
		t.token = nil
	}
	return true
}
