package pyworker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/lakepact/lakepact/internal/run/child"
)

// Warm is a Python that has imported its libraries, and forks a worker for each call. The first call
// starts it, and all must have the same interpreter, library and root. Close it after the last.
// The protocol is in python/lakepact_worker/warm.py.
type Warm struct {
	once sync.Once
	// ready is closed once channel is set, or is known to stay nil.
	ready   chan struct{}
	channel *net.UnixConn
	kill    context.CancelFunc
	ended   chan struct{}
}

// startLimit bounds the wait for a warm Python's first line of code.
const startLimit = 10 * time.Second

var errRefused = errors.New("the warm Python does not take the call")

// serve runs the process until it ends.
func (w *Warm) serve(ctx context.Context, call Call) {
	defer close(w.ended)
	ready := sync.OnceFunc(func() { close(w.ready) })
	defer ready()
	channel, far, err := socketPair()
	if err != nil {
		return
	}
	defer func() { _ = channel.Close() }()
	printed, output, err := os.Pipe()
	if err != nil {
		_ = far.Close()
		return
	}
	defer func() { _ = printed.Close() }()
	cmd := command(call, "main_warm")
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = output, output, []*os.File{far}
	wait, err := child.Start(ctx, cmd)
	closeAll([]*os.File{far, output})
	if err != nil {
		return
	}
	// What Python prints as it starts belongs in each step's log, so only a silent one serves.
	_ = printed.SetReadDeadline(time.Now().Add(startLimit))
	if _, err := printed.Read(make([]byte, 1)); errors.Is(err, io.EOF) {
		w.channel = channel
	} else {
		w.kill()
	}
	ready()
	_ = wait() // Calls that it did not take get a fresh process, which reports what is wrong.
}

// Close ends the process.
func (w *Warm) Close() {
	if w.ready == nil {
		return
	}
	defer w.kill()
	defer time.AfterFunc(exitGrace, w.kill).Stop()
	<-w.ready
	if w.channel != nil {
		_ = w.channel.Close()
	}
	<-w.ended
}

// fork is like child.Start. After an error the pipes are untouched, and none of the project's code has run.
func (w *Warm) fork(ctx context.Context, call Call, pipes []*os.File) (wait func() error, err error) {
	w.once.Do(func() {
		lifetime, kill := context.WithCancel(context.WithoutCancel(ctx))
		w.ready, w.ended, w.kill = make(chan struct{}), make(chan struct{}), kill
		go w.serve(lifetime, call)
	})
	select {
	case <-w.ready:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if w.channel == nil {
		return nil, errRefused
	}
	group, err := child.NewGroup()
	if err != nil {
		return nil, err
	}
	watcher, log, err := w.send(call, group.ID(), pipes)
	if err != nil {
		group.Close()
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() {
		_ = watcher.CloseWrite()
		_ = watcher.SetReadDeadline(time.Now().Add(child.OutputGrace))
	})
	release := func() {
		stop()
		group.Close()
		_, _ = watcher.Close(), log.Close()
	}
	if said, _ := readPacket(watcher); said != "started" {
		release()
		return nil, errRefused
	}
	logged := make(chan struct{})
	go func() {
		defer close(logged)
		_, _ = io.Copy(cmp.Or(call.Log, io.Discard), log)
	}()
	return func() error {
		defer release()
		status, err := readPacket(watcher)
		if err != nil && ctx.Err() == nil {
			// The parent is gone and the worker may not be. Only its end closes the log.
			awaitClosed(ctx, logged)
		}
		defer time.AfterFunc(child.OutputGrace, func() { _ = log.Close() }).Stop()
		<-logged
		return exitError(status)
	}, nil
}

func awaitClosed(ctx context.Context, done <-chan struct{}) {
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// send asks for a worker in the group. It returns the socket that tells of the worker, and its log.
func (w *Warm) send(call Call, group int, pipes []*os.File) (watcher *net.UnixConn, log *os.File, err error) {
	step := map[string]any{"root": call.Root, "file": call.File, "path": call.Path, "group": group}
	for path := range call.Unsaved {
		if path == call.File || filepath.Base(path) == "__init__.py" {
			step["file"] = ""
		}
	}
	packet, err := json.Marshal(step)
	if err != nil {
		return nil, nil, err
	}
	watcher, far, err := socketPair()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = far.Close() }()
	log, output, err := os.Pipe()
	if err != nil {
		_ = watcher.Close()
		return nil, nil, err
	}
	defer func() { _ = output.Close() }()
	descriptors := []int{int(far.Fd()), int(output.Fd())}
	for _, pipe := range pipes {
		descriptors = append(descriptors, int(pipe.Fd()))
	}
	if _, _, err := w.channel.WriteMsgUnix(packet, syscall.UnixRights(descriptors...), nil); err != nil {
		_, _ = watcher.Close(), log.Close()
		return nil, nil, err
	}
	return watcher, log, nil
}

func readPacket(socket *net.UnixConn) (string, error) {
	packet := make([]byte, 32)
	n, err := socket.Read(packet)
	return string(packet[:n]), err
}

// exitError words a wait status as os/exec does.
func exitError(text string) error {
	number, err := strconv.ParseUint(text, 10, 32)
	status := syscall.WaitStatus(number)
	switch {
	case err != nil:
		return errors.New("the process that it was forked from ended too")
	case status.CoreDump():
		return fmt.Errorf("signal: %s (core dumped)", status.Signal())
	case status.Signaled():
		return fmt.Errorf("signal: %s", status.Signal())
	case status.ExitStatus() != 0:
		return fmt.Errorf("exit status %d", status.ExitStatus())
	}
	return nil
}

func socketPair() (near *net.UnixConn, far *os.File, err error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_SEQPACKET|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	file, far := os.NewFile(uintptr(pair[0]), "socket"), os.NewFile(uintptr(pair[1]), "socket")
	defer func() { _ = file.Close() }()
	conn, err := net.FileConn(file)
	if err != nil {
		_ = far.Close()
		return nil, nil, err
	}
	return conn.(*net.UnixConn), far, nil
}
