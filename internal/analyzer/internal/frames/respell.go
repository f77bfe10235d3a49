package frames

import (
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/python"
)

// A statement respells a frame if it gives each column a name that is made from its old one alone, as
// df.columns = df.columns.str.lower() does. That needs neither the order of the columns nor all of them.

type respelling struct {
	diag.Location
	// isUnordered is set once the statement has listed names whose order is not known, or that may not be all.
	isUnordered bool
}

// assignment follows a plain assignment.
func (in *Interpreter) assignment(s *python.Assign) {
	if isRespelling(s) {
		in.respell(s)
		return
	}
	v := in.eval(s.Value)
	for _, target := range s.Targets {
		in.assign(target, v, in.at(s))
	}
}

func (in *Interpreter) respell(s *python.Assign) {
	outer, mark := in.respelling, len(in.undo)
	in.respelling = respelling{Location: in.at(s)}
	defer func() { in.respelling = outer }()
	names := in.eval(s.Value)
	if in.respelling.isUnordered {
		if why := in.forgetMappingState(mark, in.at(s)); why != nil {
			in.Escape(why, names)
			names = Unknown{why}
		}
	}
	in.assign(s.Targets[0], names, in.at(s))
}

// forgetMappingState forgets what has changed since mark, while names were mapped in an order that may not be theirs.
// If there is any such thing, it says why the new names are not known either.
func (in *Interpreter) forgetMappingState(mark int, at diag.Location) *facts.Cause {
	changed := in.changedSince(mark)
	if len(changed) == 0 {
		return nil
	}
	why := Because(at, "what this does with one name may depend on the others, whose order is not known")
	for _, cell := range changed {
		in.Escape(why, cell.Value)
		in.Mutate(cell, Unknown{why}, at)
	}
	return why
}

func isRespelling(s *python.Assign) bool {
	if len(s.Targets) != 1 {
		return false
	}
	target, ok := s.Targets[0].(*python.Attribute)
	return ok && target.Attr.Name == "columns" && isNameByName(s.Value, pytree.Dotted(target))
}

// respells reports whether the call is part of a statement that respells s.
func (c *Call) respells(s *Shape) bool {
	isInside := c.At.File != "" && c.At.File == c.respelling.File && c.respelling.Start <= c.At.Start && c.At.End <= c.respelling.End
	return isInside && len(s.Columns) > 0 && c.Shape().Layered == nil
}

var (
	// nameMethods depend only on their receiver and arguments, and change neither.
	nameMethods = Words("lower upper strip replace removeprefix removesuffix startswith endswith get")
	// indexMethods keep each name at its position.
	indexMethods = Words("lower upper strip replace map tolist to_list")
)

// isNameByName reports whether e has one item for each of the names in a dotted attribute, at the same position.
func isNameByName(e python.Expr, names string) bool {
	switch e := e.(type) {
	case *python.Attribute:
		isView := e.Attr.Name == "str" || e.Attr.Name == "values"
		return names != "" && pytree.Dotted(e) == names || isView && isNameByName(e.Value, names)
	case *python.Call:
		if pytree.Dotted(e.Func) == "list" {
			return len(e.Args) == 1 && isNameByName(e.Args[0], names)
		}
		method, ok := e.Func.(*python.Attribute)
		return ok && indexMethods[method.Attr.Name] && len(e.Keywords) == 0 && isNameByName(method.Value, names) && !slices.ContainsFunc(e.Args, mayCountNames)
	case *python.Comprehension:
		return e.Kind == python.ListOf && len(e.Clauses) == 1 && len(e.Clauses[0].Ifs) == 0 && isNameByName(e.Clauses[0].Iter, names) && !mayCountNames(e.Value)
	}
	return false
}

// mayCountNames reports whether what e gives for a name may depend on the other names.
func mayCountNames(e python.Expr) bool {
	return pytree.Any([]python.Expr{e}, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Attribute:
			return !nameMethods[n.Attr.Name]
		case *python.Name:
			return n.ID == "next"
		case *python.Named, *python.Comprehension:
			return true
		}
		return false
	})
}
