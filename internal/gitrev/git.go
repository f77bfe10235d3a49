package gitrev

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// command is git in a folder. The commands used here start no hook, filter or pager. What is left
// is switched off: a file system monitor, and the fetch of an object that a partial clone lacks.
func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir, "-c", "core.fsmonitor=false"}, args...)...)
	// A hook is given variables that would make its folder count as the top of the work tree.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_OPTIONAL_LOCKS=0")
	return cmd
}

// git gives a command's output without its last line ending. Its error is what git said.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := command(ctx, dir, args...).Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if failure := (*exec.ExitError)(nil); errors.As(err, &failure) && len(failure.Stderr) > 0 {
		err = errors.New(strings.TrimPrefix(string(bytes.TrimSpace(failure.Stderr)), "fatal: "))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// objects reads a repository's blobs through one child process.
type objects struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func openObjects(ctx context.Context, dir string) (*objects, error) {
	cmd := command(ctx, dir, "cat-file", "--batch")
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	return &objects{cmd, in, bufio.NewReader(out)}, cmd.Start()
}

var errAbsent = errors.New("this clone lacks its content, and nothing is fetched; clone without --filter")

// read hands a blob to use, which need not read all of it.
func (o *objects) read(id string, use func(content io.Reader, size int64) error) error {
	_, _ = fmt.Fprintln(o.in, id) // A child that has ended gives no header.
	header, _ := o.out.ReadString('\n')
	written, isBlob := strings.CutPrefix(header, id+" blob ")
	size, err := strconv.ParseInt(strings.TrimSpace(written), 10, 64)
	if !isBlob || err != nil {
		return errAbsent
	}
	content := &io.LimitedReader{R: o.out, N: size}
	err = use(content, size)
	_, cut := io.CopyN(io.Discard, o.out, content.N+1)
	return errors.Join(err, cut)
}

func (o *objects) close() {
	_ = o.in.Close()
	_ = o.cmd.Wait() // Each read has had its own answer.
}
