// Package foreign reads table schemas from someone else's Iceberg REST catalog.
// It never writes there, and never touches the tables' files.
package foreign

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"golang.org/x/oauth2"
)

const (
	requestTime = 15 * time.Second
	attempts    = 3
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
	http   *http.Client
	origin *url.URL
	// tokens is nil if the user has none for the host.
	tokens *tokens
}

func newClient(origin *url.URL, chosen bool) (*client, error) {
	c := &client{origin: origin}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = parallelism
	c.http = &http.Client{Transport: transport, Timeout: requestTime, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if !sameOrigin(next.URL, via[0].URL) || len(via) > 5 {
			return fmt.Errorf("it redirects to %s://%s; name that as the catalog if you trust it", next.URL.Scheme, next.URL.Host)
		}
		return nil
	}}
	var err error
	c.tokens, err = tokensFor(origin, chosen)
	return c, err
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && hostPort(a) == hostPort(b) }

// passing marks a failure that may be gone in a moment.
type passing struct{ error }

func (p passing) Unwrap() error { return p.error }

// get returns a reply's body and its ETag. With an ETag that still holds, it returns errNotModified.
func (c *client) get(ctx context.Context, address, etag string) (body []byte, tag string, err error) {
	for try := 1; ; try++ {
		body, tag, err = c.once(ctx, address, etag)
		if _, again := errors.AsType[passing](err); !again || try == attempts {
			return body, tag, err
		}
		select {
		case <-ctx.Done():
			return nil, "", ctx.Err()
		case <-time.After(time.Duration(try) * 150 * time.Millisecond):
		}
	}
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
	token, err := c.tokens.get(context.WithValue(ctx, oauth2.HTTPClient, c.http))
	if err != nil {
		return nil, "", err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	reply, err := c.http.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		if failed.Timeout() {
			return nil, "", errSilent
		}
		return nil, "", passing{failed.Err}
	}
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = reply.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReply+1))
	switch {
	case err != nil:
		return nil, "", passing{err}
	case len(body) > maxReply:
		return nil, "", fmt.Errorf("its reply is over %d MiB", maxReply>>20)
	case reply.StatusCode == http.StatusOK:
		return body, reply.Header.Get("ETag"), nil
	}
	return nil, "", c.refusal(reply.StatusCode, body, token)
}

// statusTokenExpired is the protocol's own.
const statusTokenExpired = 419

func (c *client) refusal(status int, body []byte, token string) error {
	var reply struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &reply) // a proxy's reply is not JSON
	message := reply.Error.Message
	if token != "" {
		message = strings.ReplaceAll(message, token, "***")
	}
	message = strings.Join(strings.FieldsFunc(message, unicode.IsControl), " ")
	err := fmt.Errorf("it answered %d: %.300s", status, cmp.Or(message, http.StatusText(status)))
	switch {
	case status == http.StatusNotModified:
		return errNotModified
	case status == http.StatusNotFound:
		return fmt.Errorf("%w: %w", errNotFound, err)
	case (status == http.StatusUnauthorized || status == http.StatusForbidden) && token == "":
		return fmt.Errorf("%w; no token was sent, as you have none for this host: set %s=%s=TOKEN", err, hostTokensVariable, credentialKey(c.origin))
	case status == http.StatusUnauthorized || status == statusTokenExpired:
		if err = fmt.Errorf("%w; your token for it is wrong or has expired", err); c.tokens.renew(token) {
			return passing{err}
		}
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return passing{err}
	}
	return err
}

func (c *client) getJSON(ctx context.Context, address string, into any) error {
	body, _, err := c.get(ctx, address, "")
	if err == nil && json.Unmarshal(body, into) != nil {
		return errors.New("its reply is not that of an Iceberg REST catalog")
	}
	return err
}
