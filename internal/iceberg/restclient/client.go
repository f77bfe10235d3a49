// Package restclient reads table schemas from someone else's Iceberg REST catalog.
// It never writes there, and never touches the tables' files.
package restclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/oauth2"
)

const (
	requestTime = 15 * time.Second
	parallelism = 16
	maxReply    = 256 << 20
)

var (
	errNotFound    = errors.New("not found")
	errNotModified = errors.New("not modified")
	errSilent      = fmt.Errorf("it gave no answer in %s", requestTime)
)

// client calls one host. Its credentials go nowhere else.
type client struct {
	http      *http.Client
	transport *http.Transport
	origin    *url.URL
	retrier   retrier
	// Each of these is nil if the user has none for the host.
	tokens  *tokens
	signer  *signer
	headers map[string]string
}

func newClient(origin *url.URL, chosen bool) (*client, error) {
	found, err := credentialFor(origin, chosen)
	if err != nil {
		return nil, err
	}
	c := &client{origin: origin, headers: found.Headers, transport: http.DefaultTransport.(*http.Transport).Clone()}
	if found.SigV4 != nil {
		c.signer = newSigner(*found.SigV4)
	} else {
		c.tokens = found.tokens(origin)
	}
	c.transport.MaxIdleConnsPerHost = parallelism
	c.http = &http.Client{Transport: c, Timeout: requestTime, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if !sameOrigin(next.URL, via[0].URL) || len(via) > 5 {
			return fmt.Errorf("it redirects to %s://%s; name that as the catalog if you trust it", next.URL.Scheme, next.URL.Host)
		}
		return nil
	}}
	return c, nil
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && hostPort(a) == hostPort(b) }

// RoundTrip adds the user's headers and signature to each request for the catalog's host, a sign-in or a redirect included.
func (c *client) RoundTrip(request *http.Request) (*http.Response, error) {
	if !sameOrigin(request.URL, c.origin) {
		return c.transport.RoundTrip(request)
	}
	request = request.Clone(request.Context())
	for name, value := range c.headers {
		if request.Header.Get(name) == "" {
			request.Header.Set(name, strings.TrimSpace(value))
		}
	}
	if c.signer != nil {
		if err := c.signer.sign(request); err != nil {
			return nil, err
		}
	}
	return c.transport.RoundTrip(request)
}

// get returns a reply's body and its ETag. With an ETag that still holds, it returns errNotModified.
func (c *client) get(ctx context.Context, address, etag string) (body []byte, tag string, err error) {
	err = c.retrier.do(ctx, func() (err error) {
		body, tag, err = c.once(ctx, address, etag)
		return err
	})
	return body, tag, err
}

// secret returns what proves who is asking: a bearer token, an AWS session token or nothing.
func (c *client) secret(ctx context.Context) (string, error) {
	if c.signer != nil {
		keys, _, err := c.signer.keys(ctx)
		return keys.SessionToken, err
	}
	return c.tokens.get(context.WithValue(ctx, oauth2.HTTPClient, c.http))
}

func (c *client) once(ctx context.Context, address, etag string) ([]byte, string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, "", err
	}
	request.Header.Set("Accept", "application/json")
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	token, err := c.secret(ctx)
	if err != nil {
		return nil, "", err
	}
	if c.tokens != nil {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	reply, err := c.http.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		if failed.Timeout() {
			return nil, "", errSilent
		}
		return nil, "", transient{error: failed.Err}
	}
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = reply.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReply+1))
	switch {
	case err != nil:
		return nil, "", transient{error: err}
	case len(body) > maxReply:
		return nil, "", fmt.Errorf("its reply is over %d MiB", maxReply>>20)
	case reply.StatusCode == http.StatusOK:
		return body, reply.Header.Get("ETag"), nil
	}
	return nil, "", c.refusal(reply, body, token)
}

// statusTokenExpired is the protocol's own.
const statusTokenExpired = 419

func (c *client) refusal(reply *http.Response, body []byte, token string) error {
	status := reply.StatusCode
	err := fmt.Errorf("it answered %d: %.300s", status, cmp.Or(c.reason(body, token), http.StatusText(status)))
	denied := status == http.StatusUnauthorized || status == http.StatusForbidden
	switch {
	case status == http.StatusNotModified:
		return errNotModified
	case status == http.StatusNotFound:
		return fmt.Errorf("%w: %w", errNotFound, err)
	case denied && c.signer != nil:
		return fmt.Errorf("%w; check your AWS credentials, and service and region under sigv4 in %s", err, credentialsPath())
	case denied && token == "":
		return fmt.Errorf("%w; no token was sent, as you have none for this host: set %s=%s=TOKEN, or give it headers or sigv4 in %s",
			err, hostTokensVariable, credentialKey(c.origin), cmp.Or(credentialsPath(), credentialsFile))
	case status == http.StatusUnauthorized || status == statusTokenExpired:
		err = fmt.Errorf("%w; your token for it is wrong or has expired", err)
		if c.tokens.renew(token) {
			return transient{error: err}
		}
	case isTransient(status):
		return transient{err, retryAt(reply.Header)}
	}
	return err
}

// shortestSecret keeps a header such as "X-Version: 2" from hiding every 2 in a message.
const shortestSecret = 4

// reason returns a refusal's message on one line, without the secrets that it may echo.
func (c *client) reason(body []byte, token string) string {
	var reply struct {
		Error struct{ Message string }
		// AWS puts it here.
		Message string
	}
	_ = json.Unmarshal(body, &reply) // a proxy's reply is not JSON
	message := cmp.Or(reply.Error.Message, reply.Message)
	if token != "" {
		message = strings.ReplaceAll(message, token, "***")
	}
	words := strings.Fields(strings.Join(slices.Collect(maps.Values(c.headers)), " "))
	// The longest go first, since one may contain another.
	slices.SortFunc(words, func(a, b string) int { return len(b) - len(a) })
	for _, word := range words {
		if len(word) >= shortestSecret {
			message = strings.ReplaceAll(message, word, "***")
		}
	}
	return strings.Join(strings.FieldsFunc(message, unicode.IsControl), " ")
}

func (c *client) getJSON(ctx context.Context, address string, into any) error {
	body, _, err := c.get(ctx, address, "")
	if err == nil && json.Unmarshal(body, into) != nil {
		return errors.New("its reply is not that of an Iceberg REST catalog")
	}
	return err
}
