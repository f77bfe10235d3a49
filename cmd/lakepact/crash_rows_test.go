package main

import (
	"fmt"
	"strings"
	"testing"
)

// newAccounts adds to the books a table with the keys 0 to 9, each of which holds the last batch that wrote it.
func newAccounts(t *testing.T) *books {
	b := newBooks(t)
	b.file("accounts.sql", "-- lakepact: materialization_strategy = MERGE\n"+
		"-- lakepact: column id: Annotated[Int64, PrimaryKey]\n-- lakepact: column batch: Int64\n"+
		"SELECT range AS id, $batch AS batch FROM range(10) WHERE $batch = 0 OR range = $batch % 10\n")
	b.must("run", "--select", "accounts")
	return b
}

func (b *books) upsert(batch int, ref string, ids ...int) []string {
	text := "id,batch\n"
	for _, id := range ids {
		text += fmt.Sprintf("%d,%d\n", id, batch)
	}
	return []string{"import", "accounts", b.file(fmt.Sprint("accounts", batch, ".csv"), text), "--mode", "upsert", "--ref", ref}
}

// accounts lists the batches in the order of their keys.
func (b *books) accounts() string {
	return strings.Join(strings.Fields(b.must("query", "SELECT batch FROM accounts ORDER BY id", "--format", "csv"))[1:], " ")
}

// expectAccounts takes the state from before a command only if that was killed.
func (b *books) expectAccounts(finished bool, before, after string) string {
	got := b.accounts()
	if got != after && (finished || got != before) {
		b.t.Errorf("the accounts are %q; before they were %q, and afterwards they should be %q", got, before, after)
	}
	return got
}

func TestCrashInUpsert(t *testing.T) {
	b := newAccounts(t)
	before := b.accounts()
	b.killAtEachStep(func(step int) []string { return b.upsert(step, "main", 0, 9) }, func(step int, finished bool) {
		before = b.expectAccounts(finished, before, fmt.Sprintf("%d 0 0 0 0 0 0 0 0 %[1]d", step))
	})
}

func TestCrashInDelete(t *testing.T) {
	b := newAccounts(t)
	before := b.accounts()
	b.killAtEachStep(func(int) []string { return []string{"delete", "accounts", "--where", "id < 3"} }, func(_ int, finished bool) {
		before = b.expectAccounts(finished, before, "0 0 0 0 0 0 0")
	})
}

func TestCrashInCompact(t *testing.T) {
	b := newAccounts(t)
	b.must(b.upsert(1, "main", 0, 9)...)
	b.must(b.load(1, "main")...)
	b.killAtEachStep(func(int) []string { return []string{"compact"} }, func(int, bool) {
		b.expectAccounts(true, "", "1 0 0 0 0 0 0 0 0 1")
		loads, _ := b.read()
		b.expect(loads, []int{0, 1})
	})
}

func TestCrashInReplayByKey(t *testing.T) {
	b := newAccounts(t)
	b.must("branch", "create", "side")
	b.must(b.upsert(1, "side", 0)...)
	b.must("compact", "accounts", "--ref", "side")
	b.must(b.upsert(2, "main", 9)...)
	before := b.accounts()
	b.killAtEachStep(func(int) []string { return []string{"merge", "side", "--into", "main", "--replay"} }, func(_ int, finished bool) {
		before = b.expectAccounts(finished, before, "1 0 0 0 0 0 0 0 0 2")
	})
}

func TestUpsertsAndCompactionsBesideGC(t *testing.T) {
	b := newAccounts(t)
	inTurn := func(write func(batch int), batches ...int) func() {
		return func() {
			for _, batch := range batches {
				write(batch)
			}
		}
	}
	upsert := func(batch int) { b.must(b.upsert(batch, "main", batch%10)...) }
	run := func(batch int) { b.must("run", "--select", "accounts", "--param", fmt.Sprint("batch=", batch)) }
	merge := func(batch int) {
		branch := fmt.Sprint("side", batch)
		b.must("branch", "create", branch)
		b.must(b.upsert(batch, branch, batch%10)...)
		b.must("merge", branch, "--into", "main", "--replay")
	}
	remove := func(id int) { b.must("delete", "accounts", "--where", fmt.Sprint("id = ", id)) }
	compact := func(int) { b.must("compact") }
	b.besideGC(inTurn(upsert, 11, 21), inTurn(upsert, 12, 13), inTurn(run, 14, 24), inTurn(merge, 15, 25), inTurn(remove, 8, 9), inTurn(compact, 0, 0, 0), inTurn(compact, 0, 0))
	b.expectAccounts(true, "", "0 21 12 13 24 25 0 0")
}
