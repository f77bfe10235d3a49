//go:build unix

// Package child starts processes that cannot outlive Lakepact, along with
// whatever they start in turn.
package child

import (
	"context"
	"errors"
	"os/exec"
	"syscall"
	"time"
)

// The guard leads the child's process group and kills it when its standard
// input closes. The kernel closes that even if Lakepact is killed outright.
const guardScript = "read _; kill -s KILL 0"

// OutputGrace bounds the wait for output held open by the child's own children.
const OutputGrace = 200 * time.Millisecond

// A Group is a process group that ends with Lakepact. Close it.
type Group struct{ guard *exec.Cmd }

// NewGroup makes a group for processes to join.
func NewGroup() (*Group, error) {
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	return &Group{guard}, nil
}

// ID cannot be reused before Close.
func (g *Group) ID() int { return g.guard.Process.Pid }

// Close kills every process in the group.
func (g *Group) Close() {
	_ = syscall.Kill(-g.ID(), syscall.SIGKILL)
	_ = g.guard.Wait()
}

// Start starts cmd. The function it returns must be called: it waits for cmd
// to end, which the end of ctx forces, and then ends what cmd left running.
func Start(ctx context.Context, cmd *exec.Cmd) (wait func() error, err error) {
	group, err := NewGroup()
	if err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group.ID()}
	cmd.WaitDelay = OutputGrace
	if err := cmd.Start(); err != nil {
		group.Close()
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })
	return func() error {
		defer group.Close()
		defer stop()
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			return err
		}
		return nil
	}, nil
}
