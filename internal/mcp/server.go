// Package mcp offers the operations that an agent needs as Model Context Protocol tools.
package mcp

import (
	"context"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lakepact/lakepact/internal/app"
)

const instructions = `Lakepact checks table contracts in SQL and Python pipelines, and runs them on branches of a data lake.
Find tables with search and describe, and what depends on them with references.
Try an edit with check's overlays, and read the fixes, before you save it. Then preview it, and run the tests.
Then create_branch, run on that branch, and show the diff with its rows. You cannot write to main: a person merges your branch.
Every answer names its ref. A run does not move later reads to its branch: give them ref, or call set_ref once.`

// server holds what outlives a call.
type server struct {
	*sdk.Server
	mu sync.Mutex
	// env has the ref that reads default to.
	env app.Env
	// ranOn is the branch of the last run that published, until the agent sets a ref.
	ranOn string
}

// Serve answers on standard input and output until the client leaves or ctx ends.
func Serve(ctx context.Context, env app.Env) error {
	env.Isolated = true
	s := &server{env: env}
	s.Server = sdk.NewServer(&sdk.Implementation{Name: "lakepact", Version: app.Version}, &sdk.ServerOptions{Instructions: instructions})
	s.addProjectTools()
	s.addLakeTools()
	s.addRunningTools()
	if err := s.Run(ctx, &sdk.StdioTransport{}); ctx.Err() == nil {
		return err
	}
	return nil
}

func (s *server) state() (env app.Env, ranOn string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.env, s.ranOn
}

func (s *server) setRef(ref string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.env.Ref, s.ranOn = ref, ""
}

func (s *server) published(branch string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ranOn = branch
}
