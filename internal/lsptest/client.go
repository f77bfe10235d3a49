// Package lsptest is a language client for tests. It speaks plain JSON, so that it
// shares no mistake with the server's protocol library.
package lsptest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/textproto"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience is how long anything may take on a busy machine.
const patience = 45 * time.Second

// Object is a JSON object.
type Object = map[string]any

// Position is a line and a column, both from 0.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Range ends before End.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Location is a range of a file.
type Location struct {
	URI   string
	Range Range
}

// Diagnostic is as the protocol has it.
type Diagnostic struct {
	Range                 Range
	Severity              int
	Code, Source, Message string
	CodeDescription       struct{ Href string }
	RelatedInformation    []struct{ Location Location }
}

// Message is anything that the server sends.
type Message struct {
	ID             *int
	Method         string
	Params, Result json.RawMessage
	Error          *Error
}

// Error is a failed request's answer.
type Error struct {
	Code    int
	Message string
}

// Client talks to one server about the files below Root.
type Client struct {
	Root string
	// Answers holds the result for each method that the server may call. The rest get null.
	Answers sync.Map

	t       testing.TB
	writing sync.Mutex
	out     io.Writer

	mu       sync.Mutex
	lastID   int
	answers  map[int]Message
	heard    []Message
	shown    map[string][]Diagnostic
	news     chan struct{}
	finished bool
}

// New starts reading the server's output.
func New(t testing.TB, root string, toServer io.Writer, fromServer io.Reader) *Client {
	c := &Client{Root: root, t: t, out: toServer, answers: map[int]Message{}, shown: map[string][]Diagnostic{}, news: make(chan struct{})}
	go func() {
		for in := bufio.NewReader(fromServer); c.read(in); {
		}
		c.update(func() { c.finished = true })
	}()
	return c
}

func (c *Client) read(in *bufio.Reader) bool {
	header, err := textproto.NewReader(in).ReadMIMEHeader()
	length, _ := strconv.Atoi(header.Get("Content-Length"))
	body := make([]byte, length)
	if _, bodyErr := io.ReadFull(in, body); err != nil || bodyErr != nil {
		return false
	}
	var m Message
	if err := json.Unmarshal(body, &m); err != nil {
		c.t.Errorf("the server sent %s: %v", body, err)
	}
	if m.Method != "" && m.ID != nil {
		result, _ := c.Answers.Load(m.Method)
		go c.send(Object{"id": m.ID, "result": result})
	}
	c.update(func() {
		if m.Method == "" && m.ID != nil {
			c.answers[*m.ID] = m
			return
		}
		c.heard = append(c.heard, m)
		if m.Method == "textDocument/publishDiagnostics" {
			c.show(m.Params)
		}
	})
	return true
}

func (c *Client) show(raw []byte) {
	var params struct {
		URI         string
		Diagnostics []Diagnostic
	}
	if err := json.Unmarshal(raw, &params); err != nil || params.Diagnostics == nil {
		c.t.Errorf("the server published %s: %v", raw, err)
	}
	c.shown[params.URI] = params.Diagnostics
	if len(params.Diagnostics) == 0 {
		delete(c.shown, params.URI)
	}
}

func (c *Client) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	close(c.news)
	c.news = make(chan struct{})
}

func (c *Client) await(what string, done func() bool) {
	c.t.Helper()
	deadline := time.NewTimer(patience)
	defer deadline.Stop()
	for {
		c.mu.Lock()
		news, finished, ok := c.news, c.finished, done()
		c.mu.Unlock()
		if ok {
			return
		}
		if finished {
			c.t.Fatalf("the server ended before %s", what)
		}
		select {
		case <-news:
		case <-deadline.C:
			c.t.Fatalf("gave up waiting for %s; the diagnostics are %+v", what, c.Diagnostics())
		}
	}
}

// Write sends bytes as they are.
func (c *Client) Write(text string) {
	c.writing.Lock()
	defer c.writing.Unlock()
	// A server that has gone fails whatever waits for it.
	_, _ = io.WriteString(c.out, text)
}

// Frame gives a body its header.
func Frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func (c *Client) send(message Object) {
	message["jsonrpc"] = "2.0"
	body, _ := json.Marshal(message)
	c.Write(Frame(string(body)))
}

// Notify sends a notification.
func (c *Client) Notify(method string, params Object) {
	c.send(Object{"method": method, "params": params})
}

// Request sends a request, and returns its id.
func (c *Client) Request(method string, params Object) int {
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.mu.Unlock()
	c.send(Object{"id": id, "method": method, "params": params})
	return id
}

// Answer waits for a request's answer.
func (c *Client) Answer(id int) (answer Message) {
	c.t.Helper()
	c.await(fmt.Sprintf("the answer to request %d", id), func() (ok bool) { answer, ok = c.answers[id]; return ok })
	return answer
}

// Call makes a request that must succeed, and decodes its result unless that is nil.
func (c *Client) Call(method string, params Object, result any) {
	c.t.Helper()
	answer := c.Answer(c.Request(method, params))
	if answer.Error != nil {
		c.t.Fatalf("%s failed: %+v", method, *answer.Error)
	}
	if result != nil {
		if err := json.Unmarshal(answer.Result, result); err != nil {
			c.t.Fatalf("%s returned %s: %v", method, answer.Result, err)
		}
	}
}

// Initialize opens Root, unless params say otherwise, and returns the server's capabilities.
func (c *Client) Initialize(params Object) Object {
	c.t.Helper()
	all := Object{"rootUri": c.URI(""), "capabilities": Object{}}
	maps.Copy(all, params)
	var result struct{ Capabilities Object }
	c.Call("initialize", all, &result)
	c.Notify("initialized", Object{})
	return result.Capabilities
}

// URI gives the address of a path below Root.
func (c *Client) URI(path string) string {
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(c.Root, path))}).String()
}

// Path is the inverse of URI.
func (c *Client) Path(uri string) string {
	path, _ := url.PathUnescape(strings.TrimPrefix(uri, "file://"))
	return strings.TrimPrefix(path, filepath.ToSlash(c.Root)+"/")
}

// Document gives the parameters that name a file.
func (c *Client) Document(path string) Object {
	return Object{"textDocument": Object{"uri": c.URI(path)}}
}

// Open opens a file as this text.
func (c *Client) Open(path, text string) {
	c.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": c.URI(path), "languageId": "", "version": 0, "text": text}})
}

// Change replaces a range of an open file, or with nil all of it.
func (c *Client) Change(path string, version int, within *Range, text string) {
	change := Object{"text": text}
	if within != nil {
		change["range"] = within
	}
	c.Notify("textDocument/didChange", Object{"textDocument": Object{"uri": c.URI(path), "version": version}, "contentChanges": []Object{change}})
}

// Diagnostics returns what an editor would show now, by URI.
func (c *Client) Diagnostics() map[string][]Diagnostic {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.shown)
}

// AwaitRules waits until a file's diagnostics have just these rules, and returns them.
func (c *Client) AwaitRules(path string, rules ...string) (shown []Diagnostic) {
	c.t.Helper()
	c.await(fmt.Sprintf("%s to have %v", path, rules), func() bool {
		var codes []string
		shown = c.shown[c.URI(path)]
		for _, d := range shown {
			codes = append(codes, d.Code)
		}
		return strings.Join(codes, " ") == strings.Join(rules, " ")
	})
	return shown
}

// Hear waits for the server to send a method whose parameters hold some text, and
// forgets that message. The method "" is an error that answers no request.
func (c *Client) Hear(method, holding string) (found Message) {
	c.t.Helper()
	c.await(fmt.Sprintf("%q with %q", method, holding), func() bool {
		for i, m := range c.heard {
			if m.Method == method && strings.Contains(string(m.Params), holding) {
				found, c.heard = m, append(c.heard[:i], c.heard[i+1:]...)
				return true
			}
		}
		return false
	})
	return found
}
