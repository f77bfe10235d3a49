package frames

import (
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// unmatched stands for the rows that an outer join keeps of one side, in which the other side's columns are null.
type unmatched struct {
	hazard facts.Hazard
	// made are the join's rows, and from those out of which the unmatched ones are dropped, or nil.
	made, from *Rows
	// isMeant means that a test for nulls drops them.
	isMeant bool
}

// nullIn lists the unmatched rows in which c is always null.
func (c *Column) nullIn() []*unmatched {
	if c.Nulls != facts.MaybeNull || c.ID == 0 && len(c.Needs) == 0 {
		return nil
	}
	return c.unmatched
}

// nullInAny lists the unmatched rows in which one of some columns is always null.
func nullInAny(columns []*Column) (all []*unmatched) {
	for _, c := range columns {
		for _, u := range c.nullIn() {
			if !slices.Contains(all, u) {
				all = append(all, u)
			}
		}
	}
	return all
}

// dropUnmatched notes that s loses the rows in which one of some columns is null. Only the first to drop them counts.
func (s *Shape) dropUnmatched(columns []*Column, at diag.Location, remedy string) {
	for _, u := range nullInAny(columns) {
		if u.from == nil {
			u.from, u.hazard.At, u.hazard.Remedy = s.Rows, at, remedy
		}
	}
}

// mindNulls records that the code has the nulls of some columns in mind.
func mindNulls(columns ...*Column) {
	for _, u := range nullInAny(columns) {
		u.isMeant = u.isMeant || u.from == nil
	}
}

// checkFilter looks at a condition that picks rows of s. One with no place picks those that are assigned to, and drops none.
func (s *Shape) checkFilter(condition *Column, at diag.Location) {
	condition.reportDoubts(at.File != "")
	proof := condition.Proofs().Yes
	for _, c := range s.Columns {
		if len(c.unmatched) > 0 && at.File != "" && proof.proves(c.ID) {
			s.dropUnmatched([]*Column{c}, at, "filter the other frame before the join, let the nulls pass too, or write an inner join")
		}
	}
}

// checkJoin looks at the keys of a join that is about to be made.
func (c *Call) checkJoin(j Join) {
	const remedy = "make this an outer join too, or that one an inner join"
	if len(j.LeftKeys) != len(j.RightKeys) {
		return
	}
	for i, left := range j.LeftKeys {
		right := j.RightKeys[i]
		if !j.ReadsText || !left.Type.Kind.IsTimestamp() && !right.Type.Kind.IsTimestamp() {
			c.checkMixed("the join fails, or finds no match", left, right, false)
		}
		if !j.KeepsLeft && !j.KeepsRight && (!j.MatchesNulls || left.Nulls == facts.NeverNull || right.Nulls == facts.NeverNull) {
			j.Left.dropUnmatched([]*Column{left}, c.At, remedy)
			j.Right.dropUnmatched([]*Column{right}, c.At, remedy)
		}
	}
}

// noteUnmatched gives the new columns of one side of a join the unmatched rows in which they are null.
func (c *Call) noteUnmatched(j Join, before, after *Shape, padded bool) {
	var own []*unmatched
	if padded && j.Match == EqualKeys {
		kind := map[[2]bool]string{{true, false}: "left", {false, true}: "right", {true, true}: "full"}[[2]bool{j.KeepsLeft, j.KeepsRight}]
		own = []*unmatched{{made: after.Rows, hazard: facts.Hazard{
			Kind: facts.UndoneJoin, Subject: kind + " join", Cause: *Because(c.At, "this join may find no match"),
		}}}
		c.outerJoins = append(c.outerJoins, own...)
	}
	for i, col := range after.Columns {
		col.unmatched = slices.Concat(before.Columns[i].nullIn(), own)
	}
}

// rowsGiven lists the rows of the frames that a call is given, once there is an outer join whose readers count.
func (c *Call) rowsGiven() (all []*Rows) {
	if len(c.outerJoins) == 0 || c.Name == "pipe" {
		return nil
	}
	for _, f := range FramesIn(append(c.Values(), Viewed(c.Self))) {
		all = append(all, f.Shape().Rows)
	}
	return all
}

// countReaders notes each of some rows of which a call has made others.
func (c *Call) countReaders(given []*Rows, result Value) {
	var made *Rows
	switch result := result.(type) {
	case *Frame:
		made = result.Shape().Rows
	case *Series:
		made = result.Rows
	default:
		return
	}
	for _, rows := range given {
		if rows != made {
			rows.readers++
		}
	}
}

// warnOfUndoneJoins reports the outer joins whose unmatched rows are dropped, unless another reader may want them.
func (in *Interpreter) warnOfUndoneJoins(output *Shape) {
	hasOtherReader := func(rows *Rows) bool { return rows.readers > 1 || rows.readers == 1 && rows == output.Rows }
	for _, u := range in.outerJoins {
		isWanted := u.from == nil || u.isMeant || hasOtherReader(u.made)
		for rows := u.from; rows != nil && !isWanted; rows = rows.Within {
			isWanted = hasOtherReader(rows)
		}
		if !isWanted {
			in.warn(u.hazard)
		}
	}
}

// NoteAggregate looks at whether a sum or a mean takes values that are in several rows of a group.
func (st *Stage) NoteAggregate(function string, at Site, measure *Column) {
	reads, rows := measure.reads(), st.Shape.Rows
	if !st.Grain || function != "sum" && function != "mean" || len(reads) == 0 || reads[0] == nil || !measure.Traced || measure.countsRows() {
		return
	}
	ids, group := rows.idsOf(reads), rows.idsOf(formulasOf(st.Groups))
	name := reads[0].name
	if measure.formula.stored && measure.Name != "" {
		name = measure.Name
	}
	repeat, repeats := rows.known.Repeated(ids, group)
	if repeats && (function == "sum" || !rows.known.MayBeConstant(ids, group)) {
		st.warn(facts.Hazard{Kind: facts.DoubleCount, At: at.At, Subject: function + "()", Column: name, Cause: repeat.Because()})
	}
}
