package pyworker

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/internal/testpython"
)

const models = `import os, subprocess, threading, time
import pyarrow as pa

def same(rows):
    print("got", rows.num_rows)
    return rows

def first(rows):
    return rows.read_next_batch()

def divide(rows):
    return 1 / 0

def vanish(rows):
    os._exit(0)

def leave(rows):
    os._exit(7)

def be_killed(rows):
    os.kill(os.getpid(), 9)

def late(stop):
    def batches():
        yield pa.record_batch({"n": [1]})
        stop()
    return pa.RecordBatchReader.from_batches(pa.schema({"n": pa.int64()}), batches())

def raise_late(rows):
    return late(lambda: {}["lost"])

def vanish_late(rows):
    return late(lambda: os._exit(0))

def linger(rows):
    threading.Thread(target=time.sleep, args=[600]).start()
    return rows

def hang(rows):
    print(subprocess.Popen(["sleep", "600"]).pid)
    time.sleep(600)
`

const batchRows = 50_000

// numbers yields more rows than a pipe holds, then ends with err.
type numbers struct {
	array.RecordReader
	err error
}

func (n numbers) Err() error { return n.err }

func input(t *testing.T, end error) array.RecordReader {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil))
	builder.Field(0).(*array.Int64Builder).AppendValues(make([]int64, batchRows), nil)
	batch := builder.NewRecordBatch()
	reader, err := array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch, batch, batch, batch, batch})
	if err != nil {
		t.Fatal(err)
	}
	return numbers{reader, end}
}

// call returns the number of rows that a function of models gives.
func call(ctx context.Context, t *testing.T, c Call) (rows int64, err error) {
	c.Python = testpython.Path(t)
	c.Root = t.TempDir()
	c.File, c.Path = filepath.Join(c.Root, "models.py"), []string{c.Root}
	c.Library, err = Unpack(t.TempDir())
	if err = errors.Join(err, os.WriteFile(c.File, []byte(models), 0o600)); err != nil {
		t.Fatal(err)
	}
	if c.Warm != nil {
		defer c.Warm.Close()
	}
	return count(ctx, t, c)
}

// inBothWays runs a test with a fresh process, and with a forked one.
func inBothWays(t *testing.T, name string, test func(*testing.T, *Warm)) {
	for way, warm := range map[string]*Warm{"fresh": nil, "warm": {}} {
		t.Run(name+"/"+way, func(t *testing.T) {
			t.Parallel()
			test(t, warm)
		})
	}
}

func count(ctx context.Context, t *testing.T, c Call) (rows int64, err error) {
	worker, err := Start(ctx, c)
	if err != nil {
		t.Fatal(err)
	}
	defer worker.Close()
	output, err := worker.Output()
	if err != nil {
		return 0, err
	}
	for output.Next() {
		rows += output.RecordBatch().NumRows()
	}
	return rows, output.Err()
}

func TestCalls(t *testing.T) {
	broken := errors.New("the input broke off")
	for _, c := range []struct {
		function, frame string
		inputErr        error
		rows            int64
		log, err        string
	}{
		{function: "same", rows: 5 * batchRows, log: "got 250000\n"},
		{function: "first", frame: "pyarrow.RecordBatchReader", rows: batchRows},
		{function: "linger", rows: 5 * batchRows},
		{function: "same", inputErr: broken, err: broken.Error()},
		{function: "divide", err: "Traceback (most recent call last):\n  File \"models.py\", line 12, in divide\n"},
		{function: "vanish", err: "ended before the function returned"},
		{function: "leave", err: "(exit status 7)"},
		{function: "be_killed", err: "(signal: killed, which often means that memory ran out)"},
		{function: "raise_late", err: "KeyError: 'lost'"},
		{function: "vanish_late", err: "ended before the function returned"},
	} {
		inBothWays(t, c.function, func(t *testing.T, warm *Warm) {
			var log strings.Builder
			rows, err := call(t.Context(), t, Call{Warm: warm, Function: c.function, Log: &log, Inputs: []Input{{"rows", c.frame, input(t, c.inputErr)}}})
			if c.err == "" && (err != nil || rows != c.rows) {
				t.Errorf("%d rows, %v", rows, err)
			}
			if c.err != "" && (err == nil || !strings.Contains(err.Error(), c.err) || strings.Contains(err.Error(), "lakepact_worker")) {
				t.Errorf("the error is %v, not %q", err, c.err)
			}
			if log.String() != c.log {
				t.Errorf("printed %q", log.String())
			}
		})
	}
}

type stopOnPrint struct {
	text string
	stop context.CancelFunc
}

func (s *stopOnPrint) Write(text []byte) (int, error) {
	s.text += string(text)
	s.stop()
	return len(text), nil
}

func TestCancellingEndsTheWorkersChildren(t *testing.T) {
	t.Parallel()
	inBothWays(t, "hang", cancelHanging)
}

func cancelHanging(t *testing.T, warm *Warm) {
	ctx, stop := context.WithCancel(t.Context())
	log := &stopOnPrint{stop: stop}
	if _, err := call(ctx, t, Call{Warm: warm, Function: "hang", Log: log, Inputs: []Input{{"rows", "", input(t, nil)}}}); !errors.Is(err, context.Canceled) {
		t.Fatalf("ended with %v", err)
	}
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", strings.TrimSpace(log.text)).Output()
		if len(state) == 0 || state[0] == 'Z' {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("process %s is still there", log.text)
		}
	}
}
