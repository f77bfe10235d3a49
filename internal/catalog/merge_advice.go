package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/quarantine"
)

// mergeAdvice gives the way forward from a refused merge. The way that loses
// no rows comes first, and any other says what it would discard.
func (c *Catalog) mergeAdvice(ctx context.Context, m Merge, err error) map[ledger.Rule]string {
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok {
		return nil
	}
	advice := map[ledger.Rule]string{
		PublishedOnly: fmt.Sprintf("finish the run with %s or, on a branch made from it, rebuild those tables or take them back with %s",
			command("run", "--resume"), command("revert", "TABLE", "--to", m.Into, "--cascade", "--ref", "BRANCH")),
		NeverAhead: fmt.Sprintf("one side reverted what those tables rest on; rebuild them, or revert them too, on the side that has them, with %s",
			command("revert", "TABLE", "--to", "REF", "--cascade", "--ref", "BRANCH")),
		Invalid: "correct the rows on that branch; " + command("validate", "--table", "TABLE", "--ref", m.Source) + " lists them",
	}
	// If the catalog cannot be read now, the refusal still stands without its advice.
	_ = c.read(ctx, func(s *session) (err error) {
		a := mergeAdviser{Merge: m, session: s, refusal: refusal}
		if a.source, err = s.at(m.Source); err != nil {
			return err
		}
		if a.target, err = s.at(m.Into); err != nil {
			return err
		}
		switch refusal.Rule {
		case Conflict:
			advice[Conflict] = a.settleConflict()
		case NoNewMismatch:
			advice[NoNewMismatch] = a.rebuild() + "\nor merge anyway with " + a.again("--allow-stale")
		case ReadersKeepWorking:
			advice[ReadersKeepWorking] = a.rebuild() + "\nor merge anyway with " + a.again("--allow-breaking")
		case PublishedOnly, NeverAhead: // No flag waives these.
		}
		return nil
	})
	return advice
}

// mergeAdviser tries merges in memory, to see where each would lead.
type mergeAdviser struct {
	Merge
	session        *session
	refusal        *Refusal
	source, target *Snapshot
}

// again spells the refused command with more flags.
func (a mergeAdviser) again(flags ...string) string {
	words := []string{"merge", a.Source, "--into", a.Into}
	if a.Merge.Replay {
		words = append(words, "--replay")
	}
	if a.Prefer != "" {
		words = append(words, "--prefer", a.Prefer)
	}
	return command(append(words, flags...)...)
}

// try plans a merge that settles every conflict.
func (a mergeAdviser) try(source, target *Snapshot, prefer ledger.Side, replay bool) *ledger.Plan {
	var files ledger.Rewriter
	if replay && a.Merge.Replay && a.refusal.Rule == Conflict {
		files = assumedFiles{refused: a.refusal.Tables}
	} else if replay {
		files = assumedFiles{}
	}
	p := ledger.NewPlan(a.session, &target.Commit)
	_ = p.Merge(&source.Commit, prefer, files) // With a side to prefer, no conflict is left.
	return p
}

func (a mergeAdviser) settleConflict() string {
	var ways []string
	if len(a.try(a.source, a.target, ledger.Source, true).Preferred) == 0 {
		ways = append(ways, "keep both sides' rows with "+a.again("--replay")+a.replayCondition())
	} else {
		ways = append(ways, a.rebuild())
	}
	for _, side := range []struct {
		winner ledger.Side
		loser  string
	}{{ledger.Source, a.Into}, {ledger.Target, a.Source}} {
		lost := a.try(a.source, a.target, side.winner, a.Merge.Replay).Discarded
		ways = append(ways, fmt.Sprintf("%s would discard what %s wrote:%s", a.again("--prefer", string(side.winner)), side.loser, listLosses(lost)))
	}
	return strings.Join(ways, "\n")
}

// replayCondition says what only the tables' files can show, which a trial in memory does not read.
func (a mergeAdviser) replayCondition() string {
	for _, side := range []ledger.Side{ledger.Source, ledger.Target} {
		for _, loss := range a.try(a.source, a.target, side, false).Discarded {
			if slices.ContainsFunc(loss.Versions, func(v *ledger.Version) bool { return v.Scope.ByRow }) {
				return "\n  if both wrote the same key or row, that is refused, changes nothing, and names another way"
			}
			if slices.ContainsFunc(loss.Versions, func(v *ledger.Version) bool { return v.Kind == ledger.Overwrite }) {
				return "\n  if both wrote the same partition, that is refused, changes nothing, and names another way"
			}
		}
	}
	return ""
}

func listLosses(losses []Loss) string {
	const most = 12
	var text strings.Builder
	for _, loss := range losses[:min(len(losses), most)] {
		fmt.Fprintf(&text, "\n  %s: %s", loss.Table, loss)
	}
	if more := len(losses) - most; more > 0 {
		fmt.Fprintf(&text, "\n  and %d more, which --dry-run lists", more)
	}
	return text.String()
}

// rebuild words the safe way: the working branch takes the other side's rows,
// makes its own changes again on top of them, and is then merged.
func (a mergeAdviser) rebuild() string {
	var steps []string
	work, trunk := a.source, a.target
	workName, trunkName := a.Source, a.Into
	switch {
	case isWorkingBranch(a.source):
	case isWorkingBranch(a.target):
		work, trunk, workName, trunkName = trunk, work, trunkName, workName
	default:
		workName = "BRANCH"
		steps = append(steps, command("branch", "create", workName, "--from", a.Source))
	}
	p := a.try(trunk, work, ledger.Source, true)
	catchUp, redo := []string{"merge", trunkName, "--into", workName}, []string{}
	if len(p.Replayed) > 0 {
		catchUp = append(catchUp, "--replay")
	}
	if len(p.Preferred) > 0 {
		catchUp = append(catchUp, "--prefer", "source")
	}
	for _, loss := range p.Discarded {
		redo = append(redo, loss.Table)
	}
	var waived []ledger.Rule
	for _, waiver := range []struct {
		rule ledger.Rule
		flag string
	}{{NoNewMismatch, "--allow-stale"}, {ReadersKeepWorking, "--allow-breaking"}} {
		if refusal, _ := p.Check(waived...); refusal != nil && refusal.Rule == waiver.rule {
			waived, catchUp, redo = append(waived, waiver.rule), append(catchUp, waiver.flag), append(redo, refusal.Tables...)
		}
	}
	steps = append(steps, command(catchUp...))
	if loaded := a.loadedByRuns(p, trunk); len(loaded) > 0 && len(redo) > 0 {
		steps = append(steps, fmt.Sprintf("get the data files that %s loaded into %s, since a run loads its own again", trunkName, ledger.List(loaded)))
	}
	steps = append(steps, a.redo(redo, p.Discarded, work, trunk, workName)...)
	if work == a.source {
		steps = append(steps, command("merge", workName, "--into", trunkName))
	}
	return fmt.Sprintf("keep the rows of %s by bringing %s up to date and rebuilding it:\n  %s", trunkName, workName, strings.Join(steps, "\n  "))
}

// loadedByRuns lists the tables that a merge brings, and that a run loaded from files. Any other that a run writes has a model.
func (a mergeAdviser) loadedByRuns(p *ledger.Plan, trunk *Snapshot) (tables []string) {
	for _, table := range slices.Sorted(maps.Keys(p.Moves)) {
		if v := ledger.Original(a.session, a.session.Table(&trunk.Commit, table)); v.Exists() && v.Run != "" && v.Model == "" && !addsRows(v) {
			tables = append(tables, table)
		}
	}
	return tables
}

func isWorkingBranch(at *Snapshot) bool { return at.Branch != Main && at.Writable() == nil }

// redo words how to make the tables again. A replaced table is simply computed anew. One that keeps its
// rows needs each discarded run once more, and no other, since every run of it adds rows.
func (a mergeAdviser) redo(tables []string, lost []Loss, work, trunk *Snapshot, branch string) (steps []string) {
	var replaced, byHand []string
	slices.Sort(tables)
	for _, table := range slices.Compact(tables) {
		v := ledger.Original(a.session, cmp.Or(a.session.Table(&work.Commit, table), a.session.Table(&trunk.Commit, table)))
		writes := lostWrites(lost, table)
		switch {
		case !v.Exists() || v.Run == "" || slices.ContainsFunc(writes, func(w *ledger.Version) bool { return w.Run == "" }):
			byHand = append(byHand, table)
		case !addsRows(v) && !slices.ContainsFunc(writes, addsRows):
			replaced = append(replaced, modelTable(v))
		}
	}
	if len(byHand) > 0 {
		steps = append(steps, fmt.Sprintf("repeat the changes that %s made to %s, which that merge takes back", branch, ledger.List(byHand)))
	}
	steps = append(steps, a.repeatRuns(lost, branch)...)
	if len(replaced) > 0 {
		steps = append(steps, command("run", "--ref", branch, "--select", selection(replaced)))
	}
	return steps
}

// modelTable is the name by which a run selects what wrote a version. A quarantine table is no model.
func modelTable(v *ledger.Version) string {
	if v.Model != "" && strings.HasSuffix(v.Table, v.Model+quarantine.Suffix) {
		return strings.TrimSuffix(v.Table, quarantine.Suffix)
	}
	return v.Table
}

func selection(tables []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(tables))), ",")
}

func addsRows(v *ledger.Version) bool { return v.Kind.Incremental() }

func lostWrites(lost []Loss, table string) []*ledger.Version {
	if i := slices.IndexFunc(lost, func(loss Loss) bool { return loss.Table == table }); i >= 0 {
		return lost[i].Versions
	}
	return nil
}

// repeatRuns spells the discarded runs that added rows, oldest first, each with its own parameters.
func (a mergeAdviser) repeatRuns(lost []Loss, branch string) (steps []string) {
	tables := map[string][]string{}
	var runs []*RunRecord
	for _, loss := range lost {
		for _, v := range loss.Versions {
			tables[v.Run] = append(tables[v.Run], modelTable(v))
			if v.Run != "" && addsRows(v) && !slices.ContainsFunc(runs, func(r *RunRecord) bool { return r.ID == v.Run }) {
				runs = append(runs, a.session.runRecord(v.Run))
			}
		}
	}
	slices.SortFunc(runs, func(x, y *RunRecord) int { return x.Began.Compare(y.Began) })
	for _, run := range runs {
		words := []string{"run", "--ref", branch, "--select", selection(tables[run.ID])}
		for _, name := range slices.Sorted(maps.Keys(run.Parameters)) {
			words = append(words, "--param", name+"="+run.Parameters[name])
		}
		if run.Each != nil {
			words = append(words, "--each", run.Each.Flag())
		}
		steps = append(steps, command(words...)+"  # adds the rows of run "+run.ID+" again, so leave it out if the other side has them")
	}
	return steps
}

// assumedFiles takes every replay to succeed, except of the tables where one has failed.
type assumedFiles struct {
	ledger.Rewriter
	refused []string
}

func (f assumedFiles) Replay(_, _, target *ledger.Version) (ledger.Data, error) {
	if slices.Contains(f.refused, target.Table) {
		return ledger.Data{}, errors.New("its rows cannot be combined")
	}
	return target.Data, nil
}
