// Package mcp offers the operations that an agent needs as Model Context Protocol tools.
package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lakepact/lakepact/internal/app"
)

const instructions = `Lakepact checks table contracts in SQL and Python pipelines, and runs them on branches of a data lake.
Find tables with search and describe. Try an edit with check's overlays, and read the fixes, before you save it.
Then create_branch, run on that branch, and show the diff. You cannot write to main: a person merges your branch.`

// server holds the one thing that outlives a call: the ref that reads default to.
type server struct {
	*sdk.Server
	mu  sync.Mutex
	env app.Env
}

// Serve answers on standard input and output until the client leaves or ctx ends.
func Serve(ctx context.Context, env app.Env) error {
	env.Isolated = true
	s := &server{env: env}
	s.Server = sdk.NewServer(&sdk.Implementation{Name: "lakepact", Version: app.Version}, &sdk.ServerOptions{Instructions: instructions})
	s.addReads()
	s.addWrites()
	if err := s.Run(ctx, &sdk.StdioTransport{}); ctx.Err() == nil {
		return err
	}
	return nil
}

// at gives the environment for a call that may name a ref.
func (s *server) at(ref string) app.Env {
	s.mu.Lock()
	defer s.mu.Unlock()
	env := s.env
	if ref != "" {
		env.Ref = ref
	}
	return env
}

// add registers a tool whose result is a command's JSON. A panic costs only its call.
func add[In, Out any](s *server, tool *sdk.Tool, call func(context.Context, In) (*Out, error)) {
	sdk.AddTool(s.Server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (reply *sdk.CallToolResult, _ any, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				reply, err = nil, fmt.Errorf("internal error: %v", cause)
			}
		}()
		result, err := call(ctx, in)
		if err != nil {
			return nil, nil, err
		}
		data, err := json.Marshal(result)
		reply = &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(data)}}, StructuredContent: json.RawMessage(data)}
		if outcome, ok := any(result).(interface{ Succeeded() bool }); ok {
			reply.IsError = !outcome.Succeeded()
		}
		return reply, nil, err
	})
}
