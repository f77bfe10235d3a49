// Package framecheck is the validator behind Python's lakepact.validate. One Python process keeps it running, and asks
// one thing at a time. python/lakepact/_validator.py is the other side.
//
// A message in either direction is two 64-bit sizes, a JSON object and a body. Each message gets one reply.
//
//	read      reads a class; the reply's body is its Arrow schema
//	plan      says which columns of the Arrow schema in the body must be sent, and which need a cast
//	validate  starts a table, and carries its first piece
//	piece     carries a further piece
//
// A piece is an Arrow IPC stream in one of two files that both sides map into memory, so that Python fills one while the other
// is judged. The reply to a piece frees its file, and its body has the cast columns that were asked for. The last has the report.
package framecheck

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/validator"
)

// Protocol changes whenever the messages do.
const Protocol = 1

type request struct {
	Op string `json:"op"`
	// Source is the text of a Python module, and Name a class in it.
	Source string `json:"source"`
	Name   string `json:"name"`

	// Exact asks a plan for the contract's very Arrow types, where a library has a choice of layouts.
	Exact bool `json:"exact"`

	// Skipped are the declared columns that the plan found no need to send. Returned are those to send back.
	Skipped  []string `json:"skipped"`
	Returned []string `json:"returned"`

	File int  `json:"file"`
	Size int  `json:"size"`
	Last bool `json:"last"`

	body []byte
}

type reply struct {
	Error  string            `json:"error,omitempty"`
	Class  *class            `json:"class,omitempty"`
	Plan   []step            `json:"plan,omitempty"`
	Report *validator.Report `json:"report,omitempty"`
	// Text is the report as the commands print it.
	Text string `json:"text,omitempty"`

	body []byte
}

type server struct {
	in      *bufio.Reader
	out     *bufio.Writer
	files   []sharedFile
	binder  *duck.Binder
	checks  *validator.CheckCache
	classes map[[2]string]*class
}

// Serve answers until its input ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, files ...*os.File) error {
	s := &server{
		in: bufio.NewReader(in), out: bufio.NewWriter(out), binder: duck.NewBinder(),
		checks: validator.NewCheckCache(ctx), classes: map[[2]string]*class{},
	}
	defer s.binder.Close()
	defer s.checks.Close()
	for _, file := range files {
		s.files = append(s.files, sharedFile{file: file})
	}
	for {
		asked, err := s.receive()
		if err == nil {
			err = s.answer(ctx, asked)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// answer fails only if the conversation cannot go on.
func (s *server) answer(ctx context.Context, asked request) error {
	if asked.Op == "validate" {
		return s.validate(ctx, asked)
	}
	var answer reply
	c, err := s.class(ctx, asked)
	switch {
	case err != nil:
	case asked.Op == "read":
		answer.Class = c
		answer.body, err = c.arrowSchema()
	case asked.Op == "plan":
		answer.Plan, err = c.plan(asked.body, asked.Exact)
	default:
		return fmt.Errorf("unknown request %q", asked.Op)
	}
	if err != nil {
		answer = reply{Error: err.Error()}
	}
	return s.send(answer)
}

func (s *server) receive() (asked request, err error) {
	var sizes [2]uint64
	if err := binary.Read(s.in, binary.LittleEndian, sizes[:]); err != nil {
		return asked, err
	}
	const most = 1 << 30
	if sizes[0] > most || sizes[1] > most {
		return asked, errors.New("a request is larger than 1 GiB")
	}
	data := make([]byte, sizes[0]+sizes[1])
	if _, err := io.ReadFull(s.in, data); err != nil {
		return asked, err
	}
	asked.body = data[sizes[0]:]
	err = json.Unmarshal(data[:sizes[0]], &asked)
	return asked, err
}

func (s *server) send(answer reply) error {
	head, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	// The writer keeps its first error for Flush.
	_ = binary.Write(s.out, binary.LittleEndian, []uint64{uint64(len(head)), uint64(len(answer.body))})
	_, _ = s.out.Write(head)
	_, _ = s.out.Write(answer.body)
	return s.out.Flush()
}
