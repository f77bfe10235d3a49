package frames

import (
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
)

// An annotation promises columns and no order. Their names are listed in the order that it has, and that list, like
// any collection that is made from it, is marked. Its items are followed, but nothing that rests on their positions.

// Order says how far the positions of a collection's items can be trusted. The zero Order trusts them.
type Order struct {
	isDoubted bool
	// of is set if each item was made from the column of this shape that has the same position.
	of *Shape
}

// turn is one pass of a loop over a collection whose order is doubted.
type turn struct {
	Order
	position int
}

// OrderOf gives the order of any collection.
func OrderOf(v Value) Order {
	switch v := v.(type) {
	case *List:
		return v.order
	case *Dict:
		return v.order
	case *entryView:
		return v.of.order
	case View:
		return v.Order
	}
	return Order{}
}

// DoubtsOrder reports whether the items of any of the collections may come in another order.
func DoubtsOrder(collections ...Value) bool {
	return slices.ContainsFunc(collections, func(v Value) bool { return OrderOf(v).isDoubted })
}

// mixedOrder is the order of what is put together from some collections.
func mixedOrder(collections ...Value) Order { return Order{isDoubted: DoubtsOrder(collections...)} }

// ListInOrder is NewList for items that have the order of another collection.
func (in *Interpreter) ListInOrder(content Tuple, order Order) *List {
	l := in.NewList(content)
	l.order = order
	return l
}

// tupleInOrder makes a tuple. A Tuple takes no mark, so a list stands for one whose order is doubted.
func (in *Interpreter) tupleInOrder(content Tuple, order Order) Value {
	if order.isDoubted {
		return in.ListInOrder(content, order)
	}
	return content
}

// orderAfterAppend is the order that a collection of some length has once one item is added to it.
func (in *Interpreter) orderAfterAppend(before Order, length int) Order {
	if length == in.turn.position && (length == 0 || before == in.turn.Order) && in.turn.isDoubted {
		return in.turn.Order
	}
	return Order{isDoubted: before.isDoubted || in.turn.isDoubted}
}

// arePaired reports whether it is known which items of some collections share a position.
func arePaired(collections Tuple) bool {
	if len(collections) == 1 || !DoubtsOrder(collections...) {
		return true
	}
	shape := OrderOf(collections[0]).of
	return shape != nil && !slices.ContainsFunc(collections, func(v Value) bool {
		all, _ := ItemsOf(v)
		return OrderOf(v).of != shape || len(all) != len(shape.Columns)
	})
}

// inTurn runs one pass of a loop over a collection whose order is doubted.
func (in *Interpreter) inTurn(t turn, pass func()) {
	outer := in.turn
	in.turn = t
	defer func() { in.turn = outer }()
	pass()
}

// forgetConstants forgets the constants that a loop in a doubted order has put in variables since mark,
// such as a count, or the last name.
func (in *Interpreter) forgetConstants(mark int, at diag.Location) {
	if in.ended {
		return
	}
	for _, write := range in.undo[mark:] {
		if _, isConstant := write.cell.Value.(Constant); isConstant {
			in.Set(write.cell, Unknown{Because(at, "this may depend on the order of the columns, which is not known")})
		}
	}
}

// takesByPosition reports whether it matters to a callee in which order its arguments are spread.
// The frame libraries take any number of names alike.
func takesByPosition(callee Value) bool {
	switch callee.(type) {
	case *Function, boundMethod, class:
		return true
	}
	return Identical(callee, External("builtins.zip"))
}
