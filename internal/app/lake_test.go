package app

import (
	"io"
	"os"
	"testing"

	"github.com/lakepact/lakepact/internal/catalog"
)

func TestListingsMakeNoCatalog(t *testing.T) {
	t.Parallel()
	e, ctx := Env{Dir: t.TempDir(), Log: io.Discard}, t.Context()
	tables, commits := must(e.Tables(ctx)).Tables, must(e.History(ctx, HistoryRequest{})).Commits
	if branches := must(e.Refs(ctx, catalog.Branch)).Refs; len(tables)+len(commits) > 0 || len(branches) != 1 {
		t.Errorf("got %v, %v and %v", tables, commits, branches)
	}
	expectError(t, errorOf(e.Import(ctx, ImportRequest{Table: "t", Files: []string{"absent*.csv"}})), false, "absent*.csv")
	if left := must(os.ReadDir(e.Dir)); len(left) > 0 {
		t.Errorf("the folder has %v", left)
	}
}

func TestRefusedImportChangesNothing(t *testing.T) {
	e, ctx := newShop(t), t.Context()
	before := must(e.Tables(ctx)).Commit
	expectError(t, errorOf(e.Import(ctx, ImportRequest{Table: "orders", Files: []string{"orders.csv"}})), true, "exists already")
	result, err := e.appendOrders(t, "3,1.0\n3,2.0\n")
	if err == nil || result == nil || len(result.Violations) != 1 || result.Commit != "" {
		t.Errorf("a repeated key gave %+v, %v", result, err)
	}
	if after := must(e.Tables(ctx)).Commit; after != before {
		t.Errorf("main moved from %s to %s", before, after)
	}
}

func TestRunOnABranchThenMergeAndRevert(t *testing.T) {
	e, ctx := newShop(t), t.Context()
	must(e.CreateRef(ctx, catalog.Branch, "dev", ""))
	must(e.at("dev").appendOrders(t, "3,30.0\n"))
	if result := must(e.at("dev").Run(ctx, RunRequest{})); !result.Succeeded() {
		t.Fatalf("got %+v", result)
	}
	if diff := must(e.Diff(ctx, DiffRequest{From: catalog.Main, To: "dev"})); len(diff.Tables) != 2 || diff.Breaking {
		t.Errorf("got %+v", diff)
	}
	must(e.Merge(ctx, catalog.Merge{Source: "dev", DryRun: true}))
	e.expectIDs(t, "orders", 1, 2)
	must(e.CreateRef(ctx, catalog.Tag, "before", ""))
	must(e.Merge(ctx, catalog.Merge{Source: "dev"}))
	e.expectIDs(t, "large", 2, 3)

	must(e.Revert(ctx, catalog.Revert{Tables: []string{"orders"}, To: "before", Cascade: true}))
	must(e.Collect(ctx, catalog.Collection{}))
	e.expectIDs(t, "orders", 1, 2)
	e.at("dev").expectIDs(t, "large", 2, 3)
	if problems := must(e.Verify(ctx)).Problems; len(problems) > 0 {
		t.Errorf("got %v", problems)
	}
}

func TestReplayValidatesTheJoinedRows(t *testing.T) {
	e, ctx := newShop(t), t.Context()
	for branch, rows := range map[string]string{"same": "3,1.0\n", "other": "4,1.0\n"} {
		must(e.CreateRef(ctx, catalog.Branch, branch, ""))
		must(e.at(branch).appendOrders(t, rows))
	}
	must(e.appendOrders(t, "3,2.0\n"))
	expectError(t, errorOf(e.Merge(ctx, catalog.Merge{Source: "same", Replay: true})), true, `"id"`)
	must(e.Merge(ctx, catalog.Merge{Source: "other", Replay: true}))
	e.expectIDs(t, "orders", 1, 2, 3, 4)
}

func TestRunStopsAtTheCheck(t *testing.T) {
	e := newShop(t)
	save(t, e.Dir, map[string]string{"typo.sql": "SELECT totl FROM orders"})
	if result := must(e.Run(t.Context(), RunRequest{})); result.Succeeded() || len(result.Steps) > 0 || result.Diagnostics[0].File != "typo.sql" {
		t.Errorf("got %+v", result)
	}
}

func TestValidateFilesAgainstATablesContract(t *testing.T) {
	e, ctx := newShop(t), t.Context()
	save(t, e.Dir, map[string]string{"twice.csv": "id,total\n7,1.0\n7,2.0\n"})
	if result := must(e.Validate(ctx, ValidateRequest{Table: "orders"})); result.Failed() || result.Rows != 2 {
		t.Errorf("the stored rows gave %+v", result)
	}
	for _, request := range []ValidateRequest{{Table: "orders"}, {Schema: "Order"}} {
		request.Files = []string{"twice.csv"}
		if result := must(e.Validate(ctx, request)); !result.Failed() {
			t.Errorf("%+v gave %+v", request, result)
		}
	}
}

func TestQueryOnlyReads(t *testing.T) {
	e, ctx := newShop(t), t.Context()
	expectError(t, errorOf(e.Query(ctx, QueryRequest{SQL: "FROM order_s"})), false, "orders")
	if err := errorOf(e.Query(ctx, QueryRequest{SQL: "DELETE FROM orders"})); err == nil {
		t.Error("a DELETE was accepted")
	}
	e.expectIDs(t, "ORDERS", 1, 2)
	if result := must(e.Query(ctx, QueryRequest{SQL: "FROM orders", Limit: 1})); !result.Truncated {
		t.Errorf("got %s", result.Rows)
	}
}

func TestCheckoutFollowsADeletedBranchToMain(t *testing.T) {
	e, ctx := newShop(t), t.Context()
	must(e.CreateRef(ctx, catalog.Branch, "dev", ""))
	must(e.Checkout(ctx, "dev"))
	must(e.appendOrders(t, "3,1.0\n"))
	e.expectIDs(t, "orders", 1, 2, 3)
	must(e.DeleteRef(ctx, catalog.Branch, "dev"))
	e.expectIDs(t, "orders", 1, 2)
}

func TestAgentWritesOnlyToItsOwnBranch(t *testing.T) {
	e, ctx := newShop(t), t.Context()
	must(e.CreateRef(ctx, catalog.Tag, "v1", ""))
	must(e.CreateRef(ctx, catalog.Branch, "prod", ""))
	must(e.CreateRef(ctx, catalog.Branch, "own", ""))
	must(e.Protect(ctx, "prod", true))
	for _, ref := range []string{"", catalog.Main, "prod", "v1", "own"} {
		if err := e.at(ref).OwnBranch(ctx); IsRefusal(err) != (ref != "own") || ref == "own" && err != nil {
			t.Errorf("%q gave %v", ref, err)
		}
	}
}
