package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lakepact/lakepact/internal/app"
)

// The hints of each kind of tool. A project's code may reach anything, so a tool that runs it is neither read-only nor closed.
var (
	reads        = sdk.ToolAnnotations{ReadOnlyHint: true, DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)}
	adds         = sdk.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)}
	runsCode     = sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(true)}
	replacesRows = sdk.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)}
)

type tool struct {
	name, description string
	hints             sdk.ToolAnnotations
	// defaultRef gives the ref of a call that names none.
	defaultRef func(app.Env) string
	// anyRef means that the call is no read of the tables at its ref, so it needs no note.
	anyRef bool
}

// input is a tool's arguments, which may name the ref that the call is about.
type input interface{ ref() string }

type atRef struct {
	Ref string `json:"ref,omitempty" jsonschema:"a branch, tag or commit; by default the one from set_ref, else the user's checkout"`
}

func (in atRef) ref() string { return in.Ref }

// heading starts every answer, and ends every error.
type heading struct {
	Ref  string `json:"ref,omitempty"`
	Note string `json:"note,omitempty"`
}

// add registers a tool whose result is a command's JSON. A panic costs only its call.
func add[In input, Out any](s *server, t tool, call func(context.Context, app.Env, In) (*Out, error)) {
	described := &sdk.Tool{Name: t.name, Description: t.description, Annotations: &t.hints}
	sdk.AddTool(s.Server, described, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (reply *sdk.CallToolResult, _ any, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				reply, err = nil, fmt.Errorf("internal error: %v", cause)
			}
		}()
		env, ranOn := s.state()
		env.Ref = cmp.Or(in.ref(), env.Ref)
		if in.ref() != "" || t.anyRef {
			ranOn = ""
		}
		result, err := call(ctx, env, in)
		if err != nil {
			h := headingAt(t.defaultRef(env), ranOn)
			return nil, nil, fmt.Errorf("%w\n%s", err, cmp.Or(h.Note, "ref: "+h.Ref))
		}
		data, err := headed(result, func() string { return t.defaultRef(env) }, ranOn)
		reply = &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(data)}}, StructuredContent: json.RawMessage(data)}
		if outcome, ok := any(result).(interface{ Succeeded() bool }); ok {
			reply.IsError = !outcome.Succeeded()
		}
		return reply, nil, err
	})
}

func headingAt(ref, ranOn string) heading {
	h := heading{Ref: ref}
	if ranOn != "" && ranOn != ref {
		h.Note = fmt.Sprintf("This answer is about %s, but your last run published to %s. To read that, give ref: %[2]q, or call set_ref.", ref, ranOn)
	}
	return h
}

// headed puts the heading before a result's own fields. A result that names its ref keeps that.
func headed(result any, defaultRef func() string, ranOn string) ([]byte, error) {
	data, err := json.Marshal(result)
	if err != nil {
		return nil, err
	}
	var own heading
	if err := json.Unmarshal(data, &own); err != nil {
		return nil, err
	}
	h := heading{Note: headingAt(own.Ref, ranOn).Note}
	if own.Ref == "" {
		h = headingAt(defaultRef(), ranOn)
	}
	if h == (heading{}) {
		return data, nil
	}
	start, err := json.Marshal(h)
	return slices.Concat(start[:len(start)-1], []byte(","), data[1:]), err
}
