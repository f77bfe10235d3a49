package lsp

import (
	"context"
	"strconv"
	"sync/atomic"

	"go.lsp.dev/protocol"
)

var progressTokens atomic.Int64

func (s *server) loading() (done func()) { return s.progress("Checking contracts", nil) }

// progress shows that work goes on, until done is called. The user can end it through cancel, unless that is nil.
func (s *server) progress(title string, cancel context.CancelFunc) (done func()) {
	if !s.client.Capabilities.Window.WorkDoneProgress {
		return func() {}
	}
	name := "lakepact-" + strconv.FormatInt(progressTokens.Add(1), 10)
	if cancel != nil {
		s.cancels.Store(name, cancel)
	}
	finished := make(chan struct{})
	go func() {
		token := protocol.String(name)
		if _, err := s.conn.Call(s.connected, protocol.MethodWindowWorkDoneProgressCreate, &protocol.WorkDoneProgressCreateParams{Token: token}, nil); err != nil {
			return
		}
		begin := plain(map[string]any{"kind": "begin", "title": title, "cancellable": cancel != nil})
		s.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: protocol.LSPAny(begin)})
		<-finished
		s.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: protocol.LSPAny(`{"kind":"end"}`)})
	}()
	return func() {
		s.cancels.Delete(name)
		close(finished)
	}
}

func (s *server) cancelProgress(raw []byte) error {
	params, err := decode[protocol.WorkDoneProgressCancelParams](raw)
	if err != nil {
		return err
	}
	name, _ := params.Token.(protocol.String)
	if cancel, ok := s.cancels.Load(string(name)); ok {
		cancel.(context.CancelFunc)()
	}
	return nil
}
