package duck

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
)

const binderVariable = "LAKEPACT_AS_BINDER"

type request struct {
	Texts   []string
	Queries []Query
}

type response struct {
	Trees   []string
	Answers []Bound
	Error   string
	// Stuck asks for a restart, to be rid of a thread that DuckDB will not stop.
	Stuck bool
}

// ServeBinder makes this process the child of an Isolated, and never returns, if
// it was started as one. A program that uses Isolated calls it first thing.
func ServeBinder() {
	if os.Getenv(binderVariable) == "" {
		return
	}
	signal.Ignore(os.Interrupt)
	binder, in, out := NewBinder(), gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	for {
		var asked request
		if in.Decode(&asked) != nil {
			os.Exit(0)
		}
		trees, parseErr := binder.Parse(context.Background(), asked.Texts)
		answers, bindErr := binder.Bind(context.Background(), asked.Queries)
		reply := response{Trees: trees, Answers: answers, Stuck: binder.stuck.Load()}
		if err := errors.Join(parseErr, bindErr); err != nil {
			reply.Error = err.Error()
		}
		if out.Encode(reply) != nil {
			os.Exit(0)
		}
	}
}

// Isolated is an Engine in a child process, for servers: a query that crashes or
// hangs DuckDB is left unchecked, and costs nothing else.
type Isolated struct {
	mu    sync.Mutex
	child *exec.Cmd
	out   *gob.Encoder
	in    *gob.Decoder
}

// NewIsolated returns an Isolated that starts its child at its first use.
func NewIsolated() *Isolated { return &Isolated{} }

var errCrashed = errors.New("DuckDB's binder crashed on it")

func (b *Isolated) start() error {
	// On Linux this names the running program even after an upgrade has replaced its file.
	program := "/proc/self/exe"
	if _, err := os.Stat(program); err != nil {
		if program, err = os.Executable(); err != nil {
			return err
		}
	}
	child := exec.Command(program)
	child.Env = append(os.Environ(), binderVariable+"=1")
	var stdin io.Writer
	stdout, err := child.StdoutPipe()
	if err == nil {
		stdin, err = child.StdinPipe()
	}
	if err == nil {
		err = child.Start()
	}
	if err == nil {
		b.child, b.out, b.in = child, gob.NewEncoder(stdin), gob.NewDecoder(stdout)
	}
	return err
}

func (b *Isolated) stop() {
	if b.child != nil {
		_ = b.child.Process.Kill() // it may have died already
		_ = b.child.Wait()
		b.child = nil
	}
}

// Close ends the child.
func (b *Isolated) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stop()
}

func (b *Isolated) ask(ctx context.Context, asked request) (reply response, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return reply, err
	}
	if b.child == nil {
		if err := b.start(); err != nil {
			return reply, fmt.Errorf("cannot start the binder's process: %w", err)
		}
	}
	if b.out.Encode(asked) != nil || b.in.Decode(&reply) != nil {
		b.stop()
		return reply, errCrashed
	}
	if reply.Stuck {
		b.stop()
	}
	if reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return reply, err
}

// bisect halves a batch that crashes the child until the culprit stands alone.
// That one is tried twice, since the child may have died of something else.
func bisect[In, Out any](items []In, crashed Out, call func([]In) ([]Out, error)) ([]Out, error) {
	if len(items) == 0 {
		return nil, nil
	}
	out, err := call(items)
	if !errors.Is(err, errCrashed) {
		return out, err
	}
	if len(items) == 1 {
		out, err = call(items)
		if errors.Is(err, errCrashed) {
			return []Out{crashed}, nil
		}
		return out, err
	}
	first, err := bisect(items[:len(items)/2], crashed, call)
	if err != nil {
		return nil, err
	}
	second, err := bisect(items[len(items)/2:], crashed, call)
	return append(first, second...), err
}

// Parse implements Engine.
func (b *Isolated) Parse(ctx context.Context, texts []string) ([]string, error) {
	return bisect(texts, "", func(texts []string) ([]string, error) {
		reply, err := b.ask(ctx, request{Texts: texts})
		return reply.Trees, err
	})
}

// Bind implements Engine.
func (b *Isolated) Bind(ctx context.Context, queries []Query) ([]Bound, error) {
	return bisect(queries, Bound{Unchecked: errCrashed.Error()}, func(queries []Query) ([]Bound, error) {
		reply, err := b.ask(ctx, request{Queries: queries})
		return reply.Answers, err
	})
}
