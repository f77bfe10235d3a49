package pyworker

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/lakepact/lakepact/internal/run/child"
)

// The library replaces the working folder on sys.path, where a project's file could shadow it.
const bootstrap = "import sys; sys.path[0] = sys.argv[1]; import lakepact_worker; lakepact_worker."

// command starts Python on a function of the worker's package.
func command(call Call, function string) *exec.Cmd {
	cmd := exec.Command(call.Python, "-u", "-X", "utf8", "-X", "faulthandler", "-c", bootstrap+function+"()", call.Library)
	cmd.Dir = call.Root
	return cmd
}

// exitGrace is how long a worker that has answered may take to exit. A thread
// that the model left running would keep it alive for ever.
const exitGrace = 2 * time.Second

// The worker's pipes, in the order of their descriptors from 3.
const (
	requestPipe = iota
	outcomePipe
	outputPipe
	firstInputPipe
)

// Worker is a running call. Close it.
type Worker struct {
	pipes []*os.File
	stop  context.CancelCauseFunc
	tasks sync.WaitGroup
	// exited is closed once the process is gone, and done once err is set too.
	exited, done chan struct{}
	err          error
	output       *ipc.Reader
	loaded       map[string]string
}

// Start begins a call. The inputs are read until Close returns. If one of them
// fails, the worker is killed and the call ends with that input's error.
func Start(ctx context.Context, call Call) (*Worker, error) {
	request, err := json.Marshal(call)
	if err != nil {
		return nil, err
	}
	ours, theirs, err := openPipes(firstInputPipe + len(call.Inputs))
	if err != nil {
		return nil, err
	}
	defer closeAll(theirs)
	ctx, stop := context.WithCancelCause(ctx)
	wait, err := startProcess(ctx, call, theirs)
	if err != nil {
		stop(nil)
		closeAll(ours)
		return nil, fmt.Errorf("cannot start %s: %w", call.Python, err)
	}
	w := &Worker{pipes: ours, stop: stop, exited: make(chan struct{}), done: make(chan struct{})}
	w.tasks.Go(func() {
		_, _ = ours[requestPipe].Write(request) // A worker that did not read it reports that by dying.
		_ = ours[requestPipe].Close()
	})
	for i, input := range call.Inputs {
		w.tasks.Go(func() { w.feed(input.Rows, ours[firstInputPipe+i]) })
	}
	w.tasks.Go(func() { w.supervise(ctx, wait) })
	return w, nil
}

// startProcess forks a warm Python if there is one that can take the call.
func startProcess(ctx context.Context, call Call, pipes []*os.File) (wait func() error, err error) {
	if call.Warm != nil {
		if wait, err := call.Warm.fork(ctx, call, pipes); err == nil {
			return wait, nil
		}
	}
	cmd := command(call, "main")
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = call.Log, call.Log, pipes
	return child.Start(ctx, cmd)
}

func (w *Worker) feed(rows array.RecordReader, pipe *os.File) {
	defer func() { _ = pipe.Close() }()
	buffered := bufio.NewWriterSize(pipe, 64<<10)
	writer := ipc.NewWriter(buffered, ipc.WithSchema(rows.Schema()))
	var err error
	for err == nil && rows.Next() {
		err = writer.Write(rows.RecordBatch())
	}
	if err == nil {
		err = rows.Err()
		if err == nil {
			err = errors.Join(writer.Close(), buffered.Flush())
		}
	}
	// An error that sticks to the pipe means only that the worker has stopped reading.
	if err != nil && (rows.Err() != nil || buffered.Flush() == nil) {
		w.stop(err)
		<-w.exited // It would take a closed pipe for the end of the table.
	}
}

func (w *Worker) supervise(ctx context.Context, wait func() error) {
	defer close(w.done)
	var exit error
	go func() {
		exit = wait()
		// A process that escaped the group may still hold the pipes open.
		_ = w.pipes[outcomePipe].SetReadDeadline(time.Now().Add(exitGrace))
		close(w.exited)
	}()
	var outcome struct {
		Failure
		Loaded map[string]string `json:"loaded"`
	}
	answered := json.NewDecoder(w.pipes[outcomePipe]).Decode(&outcome) == nil
	cause := context.Cause(ctx)
	lingering := time.AfterFunc(exitGrace, func() { w.stop(nil) })
	<-w.exited
	lingering.Stop()
	switch {
	case cause != nil:
		w.err = cause
	case !answered:
		w.err = died(exit)
	case outcome.Status != "ok":
		w.err = &outcome.Failure
	}
	w.loaded = outcome.Loaded
	if w.err != nil {
		_ = w.pipes[outputPipe].SetReadDeadline(time.Now())
	}
}

func died(exit error) error {
	how := "exit status 0"
	if exit != nil {
		how = exit.Error()
	}
	if strings.HasSuffix(how, "killed") {
		how += ", which often means that memory ran out"
	}
	return fmt.Errorf("its Python process ended before the function returned (%s)", how)
}

// Output returns a model's result, valid until Close. The stream ends without
// an error only if the worker says that it sent all of it.
func (w *Worker) Output() (array.RecordReader, error) {
	source := &watchedPipe{Reader: w.pipes[outputPipe]}
	reader, err := ipc.NewReader(bufio.NewReaderSize(source, 64<<10))
	if err != nil {
		return nil, w.endOfOutput(source, err)
	}
	w.output = reader
	return &output{Reader: reader, worker: w, source: source}, nil
}

// endOfOutput prefers the worker's own account of a stream that broke off.
func (w *Worker) endOfOutput(source *watchedPipe, decoding error) error {
	if decoding == nil || source.ended {
		if err := w.Wait(); err != nil || decoding == nil {
			return err
		}
	}
	return fmt.Errorf("cannot read the model's result: %w", decoding)
}

// Wait returns how the call ended. A model ends only once its output is read.
func (w *Worker) Wait() error {
	<-w.done
	return w.err
}

// Loaded maps each of the user's files that a finished call loaded, by its path
// from the project's folder, to its SHA-256 in hex, or to "" if it was missing.
func (w *Worker) Loaded() map[string]string {
	<-w.done
	return w.loaded
}

// Close kills the worker if it still runs, and stops reading the inputs.
func (w *Worker) Close() {
	w.stop(nil)
	<-w.exited
	closeAll(w.pipes)
	w.tasks.Wait()
	if w.output != nil {
		w.output.Release()
	}
}

type watchedPipe struct {
	io.Reader
	ended bool
}

func (p *watchedPipe) Read(into []byte) (int, error) {
	n, err := p.Reader.Read(into)
	p.ended = err != nil
	return n, err
}

type output struct {
	*ipc.Reader
	worker *Worker
	source *watchedPipe
	err    error
}

func (o *output) Next() bool {
	if o.Reader.Next() {
		return true
	}
	o.err = o.worker.endOfOutput(o.source, o.Reader.Err())
	return false
}

func (o *output) Err() error { return o.err }

func openPipes(count int) (ours, theirs []*os.File, err error) {
	for i := range count {
		near, far, err := os.Pipe()
		if err != nil {
			closeAll(append(ours, theirs...))
			return nil, nil, err
		}
		if i >= outputPipe {
			widen(near)
		}
		if i != outcomePipe && i != outputPipe {
			near, far = far, near
		}
		ours, theirs = append(ours, near), append(theirs, far)
	}
	return ours, theirs, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
