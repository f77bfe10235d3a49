package app

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/lakepact/lakepact/internal/loopback"
)

// ServeRequest starts the Iceberg REST server.
type ServeRequest struct {
	// Listen is host:port. Port 0 takes a free one.
	Listen                string
	ReadToken, WriteToken string
	// Certificate and Key are PEM files. With them the server speaks HTTPS.
	Certificate, Key string
	// Ready is called once requests are accepted.
	Ready func(ServeResult) error
}

// ServeResult says where the server listens.
type ServeResult struct {
	Version int    `json:"version"`
	URL     string `json:"url"`
	// Ref is what a client gets that names none.
	Ref string `json:"ref"`
}

const shutdownGrace = 30 * time.Second

// Serve answers requests until ctx ends, and then lets those under way finish.
func (e Env) Serve(ctx context.Context, request ServeRequest) error {
	listener, scheme, err := e.listen(ctx, request)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	l, err := e.openCatalog(ctx, true)
	if err != nil {
		return err
	}
	served := e.follow(l, request)
	defer served.close()
	if _, err := l.Catalog.Resolve(ctx, l.Place.Ref); err != nil {
		return err
	}
	server := &http.Server{
		Handler:           served,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 3 * time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: log.New(e.Log, "", 0),
	}
	if err := request.Ready(ServeResult{formatVersion, scheme + "://" + listener.Addr().String(), l.Place.Ref}); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

func (e Env) listen(ctx context.Context, request ServeRequest) (listener net.Listener, scheme string, err error) {
	host, err := request.check()
	if err != nil {
		return nil, "", err
	}
	var secure *tls.Config
	if request.Certificate != "" {
		pair, err := tls.LoadX509KeyPair(e.path(request.Certificate), e.path(request.Key))
		if err != nil {
			return nil, "", fmt.Errorf("cannot load the TLS certificate and key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	} else if !loopback.Is(host) {
		_, _ = fmt.Fprintln(e.Log, "warning: tokens cross the network in the clear; pass --tls-cert and --tls-key, unless a proxy adds TLS")
	}
	if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", request.Listen); err != nil {
		return nil, "", fmt.Errorf("%w; choose another address with --listen", err)
	}
	if secure != nil {
		return tls.NewListener(listener, secure), "https", nil
	}
	return listener, "http", nil
}

// check returns the host to listen on.
func (r ServeRequest) check() (string, error) {
	host, _, err := net.SplitHostPort(r.Listen)
	switch {
	case err != nil:
		return "", fmt.Errorf("--listen takes HOST:PORT, such as 127.0.0.1:8181, not %q", r.Listen)
	case (r.Certificate == "") != (r.Key == ""):
		return "", errors.New("--tls-cert and --tls-key go together")
	case r.ReadToken != "" && r.ReadToken == r.WriteToken:
		return "", errors.New("the read token and the write token are the same, so every reader could write")
	case !loopback.Is(host) && r.ReadToken == "" && r.WriteToken == "":
		return "", refuse("%s can be reached from other machines, so it needs a token: set LAKEPACT_WRITE_TOKEN, LAKEPACT_READ_TOKEN or both", r.Listen)
	}
	return host, nil
}
