package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// silence is how long a request may move no byte before it is given up, and tried again.
var silence = 30 * time.Second

// stalled is a time-out, which the SDK retries.
type stalled struct{}

func (stalled) Error() string { return fmt.Sprintf("no byte moved for %s", silence) }
func (stalled) Timeout() bool { return true }

// watchedClient ends a request that stalls at any point: while it is sent, before
// the reply, or within it. One that keeps moving may take any time.
type watchedClient struct{ s3.HTTPClient }

func (c watchedClient) Do(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	timer := time.AfterFunc(silence, func() { cancel(stalled{}) })
	end := func() { timer.Stop(); cancel(nil) }
	request = request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = watchedBody{request.Body, ctx, timer, func() {}}
	}
	reply, err := c.HTTPClient.Do(request)
	if err != nil {
		defer end()
		return nil, orStalled(ctx, err)
	}
	timer.Reset(silence)
	reply.Body = watchedBody{reply.Body, ctx, timer, end}
	return reply, nil
}

// orStalled keeps a stall from being taken for an interrupt.
func orStalled(ctx context.Context, err error) error {
	if err != nil && !errors.Is(err, io.EOF) && errors.Is(context.Cause(ctx), stalled{}) {
		return stalled{}
	}
	return err
}

type watchedBody struct {
	io.ReadCloser
	ctx     context.Context
	timer   *time.Timer
	onClose func()
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.timer.Reset(silence)
	return n, orStalled(b.ctx, err)
}

func (b watchedBody) Close() error {
	defer b.onClose()
	return b.ReadCloser.Close()
}
