package foreign

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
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
)

// credential is one host's entry in the user's credentials file.
type credential struct {
	Token        string `yaml:"token"`
	ClientID     string `yaml:"client_id"`
	ClientSecret string `yaml:"client_secret"`
	Scope        string `yaml:"scope"`
	TokenURL     string `yaml:"token_url"`
}

// tokens gives a fixed bearer token, or signs in for one whenever the last has expired.
type tokens struct {
	signIn *clientcredentials.Config
	mu     sync.Mutex
	token  *oauth2.Token
}

func tokensFor(catalog *url.URL, chosen bool) (*tokens, error) {
	found, err := credentialFor(catalog, chosen)
	switch {
	case err != nil || found == credential{}:
		return nil, err
	case found.Token != "":
		return &tokens{token: &oauth2.Token{AccessToken: strings.TrimSpace(found.Token)}}, nil
	}
	return &tokens{signIn: &clientcredentials.Config{
		ClientID: found.ClientID, ClientSecret: found.ClientSecret, Scopes: []string{cmp.Or(found.Scope, "catalog")},
		TokenURL: cmp.Or(found.TokenURL, root(catalog)+"/v1/oauth/tokens"), AuthStyle: oauth2.AuthStyleInParams,
	}}, nil
}

func credentialFor(catalog *url.URL, chosen bool) (credential, error) {
	if token := os.Getenv(tokenVariable); chosen && token != "" {
		return credential{Token: token}, nil
	}
	for _, pair := range strings.Fields(strings.ReplaceAll(os.Getenv(hostTokensVariable), ",", " ")) {
		if host, token, _ := strings.Cut(pair, "="); names(host, catalog) {
			return credential{Token: token}, nil
		}
	}
	byHost, err := readCredentials()
	for host, found := range byHost {
		if names(host, catalog) {
			return found, nil
		}
	}
	return credential{}, err
}

func readCredentials() (byHost map[string]credential, _ error) {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if home, err := os.UserHomeDir(); dir == "" && err == nil {
		dir = filepath.Join(home, ".config")
	}
	if !filepath.IsAbs(dir) {
		return nil, nil
	}
	path := filepath.Join(dir, "lakepact", "credentials.yml")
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
		return nil, fmt.Errorf("%s must map each host to its token, or to its client_id, client_secret, scope and token_url", path)
	}
	return byHost, nil
}

// names reports whether a key names the catalog's host and port. A bare host
// means HTTPS, so that a project cannot have a token sent in the clear.
func names(key string, catalog *url.URL) bool {
	if !strings.Contains(key, "://") {
		if key = "https://" + key; loopback.Is(catalog.Hostname()) {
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
			err = fmt.Errorf("it answered %d; check client_id, client_secret and scope", refused.Response.StatusCode)
		}
		if err != nil {
			return "", fmt.Errorf("signing in: %w", err)
		}
		t.token = token
	}
	return t.token.AccessToken, nil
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
