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

// outputGrace bounds the wait for output held open by the child's own children.
const outputGrace = 200 * time.Millisecond

// Start starts cmd. The function it returns must be called: it waits for cmd
// to end, which the end of ctx forces, and then ends what cmd left running.
func Start(ctx context.Context, cmd *exec.Cmd) (wait func() error, err error) {
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	// The group's id cannot be reused before the guard is waited for.
	killGroup := func() { _ = syscall.Kill(-guard.Process.Pid, syscall.SIGKILL) }
	dismiss := func() {
		killGroup()
		_ = guard.Wait()
	}

	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	cmd.WaitDelay = outputGrace
	if err := cmd.Start(); err != nil {
		dismiss()
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })
	return func() error {
		defer dismiss()
		defer stop()
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			return err
		}
		return nil
	}, nil
}
