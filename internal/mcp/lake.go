package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/lake/rowdiff"
)

const (
	defaultRows, mostRows = 100, 10_000
	defaultRuns           = 20
)

type queryInput struct {
	SQL   string `json:"sql" jsonschema:"one read-only query in DuckDB's dialect"`
	Limit int64  `json:"limit,omitempty" jsonschema:"the most rows to return; by default 100, at most 10000"`
	atRef
}

type diffInput struct {
	From    string   `json:"from,omitempty" jsonschema:"the ref to compare with; by default main"`
	To      string   `json:"to" jsonschema:"the ref with the changes"`
	Tables  []string `json:"tables,omitempty" jsonschema:"report only these tables"`
	Rows    bool     `json:"rows,omitempty" jsonschema:"also count the rows added, removed and changed, by column, with old and new values"`
	Samples *int     `json:"samples,omitempty" jsonschema:"with rows, how many added rows, removed rows and changes of each column to give; by default 5"`
}

func (in diffInput) ref() string { return in.To }

type setRefInput struct {
	Ref string `json:"ref" jsonschema:"a branch, tag or commit"`
}

func (in setRefInput) ref() string { return in.Ref }

type branchInput struct {
	Name string `json:"name" jsonschema:"the new branch's name"`
	From string `json:"from,omitempty" jsonschema:"where it starts; by default the current ref"`
}

func (in branchInput) ref() string { return in.From }

// createdBranch is about the new branch, and says where that starts.
type createdBranch struct {
	Ref  string `json:"ref"`
	From string `json:"from"`
	*app.RefResult
}

// noRef is the input of a tool that lists what all refs share.
type noRef struct{}

func (noRef) ref() string { return "" }

type runsInput struct {
	Limit uint16 `json:"limit,omitempty" jsonschema:"the most runs to return; by default 20"`
	noRef
}

type runDetailInput struct {
	Run string `json:"run" jsonschema:"a run's id, or the start of it"`
	noRef
}

// runDetail is about the branch that the run was for.
type runDetail struct {
	Ref string `json:"ref"`
	*app.RunDetail
}

func readingLake(name, description string) tool {
	return tool{name: name, description: description, hints: reads, defaultRef: app.Env.LakeRef}
}

func listing(name, description string) tool {
	return tool{name: name, description: description, hints: reads, defaultRef: app.Env.LakeRef, anyRef: true}
}

// addLakeTools adds those that need only the catalog.
func (s *server) addLakeTools() {
	add(s, readingLake("query", "Run a read-only query on the published tables. It cannot read files."), query)
	add(s, readingLake("diff", "Compare two refs: tables, row counts, and contract changes classed as compatible or breaking. With rows, the row differences too."), diff)
	add(s, listing("branches", "List the lake's branches and tags."),
		func(ctx context.Context, env app.Env, _ noRef) (*app.RefsResult, error) { return env.AllRefs(ctx) })
	add(s, listing("runs", "List the latest runs on every branch, newest first."),
		func(ctx context.Context, env app.Env, in runsInput) (*app.RunsResult, error) {
			return env.Runs(ctx, cmp.Or(int(in.Limit), defaultRuns))
		})
	add(s, listing("run_details", "Give a past run's steps, with their logs, errors and violations."),
		func(ctx context.Context, env app.Env, in runDetailInput) (*runDetail, error) {
			detail, err := env.RunDetail(ctx, in.Run)
			if err != nil {
				return nil, err
			}
			return &runDetail{detail.Target, detail}, nil
		})
	add(s, tool{
		name: "set_ref", description: "Choose the ref that later reads default to, and list its tables. The user's checkout stays as it is.",
		hints: adds, defaultRef: app.Env.LakeRef,
	}, func(ctx context.Context, env app.Env, _ setRefInput) (*app.TablesResult, error) {
		tables, err := env.Tables(ctx)
		if err == nil {
			s.setRef(env.Ref)
		}
		return tables, err
	})
	add(s, tool{
		name: "create_branch", description: "Create a branch of the lake to work on. It copies no data.",
		hints: adds, defaultRef: app.Env.LakeRef, anyRef: true,
	}, func(ctx context.Context, env app.Env, in branchInput) (*createdBranch, error) {
		created, err := env.CreateRef(ctx, catalog.Branch, in.Name, "")
		return &createdBranch{in.Name, env.LakeRef(), created}, err
	})
}

func query(ctx context.Context, env app.Env, in queryInput) (*app.QueryResult, error) {
	if in.Limit < 0 || in.Limit > mostRows {
		return nil, fmt.Errorf("the limit is from 1 to %d rows", mostRows)
	}
	return env.Query(ctx, app.QueryRequest{SQL: in.SQL, Limit: cmp.Or(in.Limit, defaultRows)})
}

func diff(ctx context.Context, env app.Env, in diffInput) (*app.DiffResult, error) {
	request := app.DiffRequest{From: cmp.Or(in.From, catalog.Main), Tables: in.Tables}
	if in.Rows {
		request.Rows = &rowdiff.Options{Samples: *cmp.Or(in.Samples, new(app.DiffSamples))}
	} else if in.Samples != nil {
		return nil, errors.New("samples needs rows: true")
	}
	return env.Diff(ctx, request)
}
