package lsp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// maxMessage is the size of the largest message that is read.
const maxMessage = 128 << 20

// stream adds to jsonrpc2's stream what that lacks: it finds the next message after a malformed
// one, where jsonrpc2 loses its place, and at the end of the input it waits for the last answers.
type stream struct {
	jsonrpc2.Stream

	in *bufio.Reader
	// hangUp is called when the input ends, before the last answers are awaited.
	hangUp func()
	exited bool

	// progress guards the rest, and is signalled after each write.
	progress   *sync.Cond
	broken     bool
	unanswered atomic.Int64
}

func newStream(in io.Reader, out io.Writer, hangUp func()) *stream {
	framed := jsonrpc2.NewStream(struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(in), out})
	return &stream{Stream: framed, in: bufio.NewReaderSize(in, 64<<10), hangUp: hangUp, progress: sync.NewCond(new(sync.Mutex))}
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for !s.exited {
		body, err := s.readBody()
		if err != nil {
			break
		}
		message, refusal := decodeMessage(body)
		if refusal != nil {
			s.unanswered.Add(1)
			if _, err := s.Write(ctx, refusal); err != nil {
				return nil, 0, err
			}
			continue
		}
		switch message := message.(type) {
		case *jsonrpc2.Call:
			s.unanswered.Add(1)
		case *jsonrpc2.Notification:
			s.exited = message.Method() == protocol.MethodExit
		}
		return message, int64(len(body)), nil
	}
	// A script may pipe its requests in and close the pipe. It still gets its answers.
	s.hangUp()
	s.progress.L.Lock()
	defer s.progress.L.Unlock()
	for s.unanswered.Load() > 0 && !s.broken {
		s.progress.Wait()
	}
	return nil, 0, io.EOF
}

func (s *stream) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	// The connection passes messages as types of its own, so only their text tells them apart.
	decoded, _ := jsonrpc2.DecodeMessage(jsonrpc2.AppendMessage(nil, message))
	s.progress.L.Lock()
	defer s.progress.L.Unlock()
	defer s.progress.Broadcast()
	if _, request := decoded.(jsonrpc2.RequestMessage); !request {
		s.unanswered.Add(-1)
	}
	n, err := s.Stream.Write(context.WithoutCancel(ctx), message)
	s.broken = s.broken || err != nil
	return n, err
}

// The header is sought at the end of a line, since the rest of a badly framed
// message runs straight into the next one's header.
var lengthHeader = regexp.MustCompile(`(?i)content-length:[ \t]*(\d{1,18})[ \t]*\r?\n$`)

// readBody returns the next message's bytes, or nil for one that is too large.
func (s *stream) readBody() ([]byte, error) {
	length := int64(-1)
	for {
		line, err := s.in.ReadBytes('\n')
		if err != nil {
			return nil, err
		}
		if match := lengthHeader.FindSubmatch(line[max(0, len(line)-64):]); match != nil {
			length, _ = strconv.ParseInt(string(match[1]), 10, 64)
		} else if length >= 0 && len(bytes.TrimSpace(line)) == 0 {
			break
		}
	}
	if length > maxMessage {
		_, err := io.CopyN(io.Discard, s.in, length)
		return nil, err
	}
	body := make([]byte, length)
	_, err := io.ReadFull(s.in, body)
	return body, err
}

func decodeMessage(body []byte) (message jsonrpc2.Message, refusal *jsonrpc2.Response) {
	var id jsonrpc2.ID
	switch {
	case body == nil:
		return nil, jsonrpc2.NewResponse(id, nil, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "a message may be at most %d MiB", maxMessage>>20))
	case !json.Valid(body):
		return nil, jsonrpc2.NewResponse(id, nil, jsonrpc2.NewError(jsonrpc2.ParseError, "the message is not valid JSON"))
	}
	message, err := jsonrpc2.DecodeMessage(body)
	if err != nil {
		return nil, jsonrpc2.NewResponse(idIn(body), nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the message is not a JSON-RPC 2.0 request, notification or response"))
	}
	return message, nil
}

// idIn returns the "id" of a JSON object, or the null ID.
func idIn(object []byte) (id jsonrpc2.ID) {
	var fields struct{ ID any }
	_ = json.Unmarshal(object, &fields)
	switch value := fields.ID.(type) {
	case float64:
		return jsonrpc2.NewNumberID(int64(value))
	case string:
		return jsonrpc2.NewStringID(value)
	}
	return id
}
