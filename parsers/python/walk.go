package python

// Walk visits n and then, if visit returns true, what is under it.
func Walk(n Node, visit func(Node) bool) { walker(visit).walk(n) }

type walker func(Node) bool

func walkAll[N Node](w walker, nodes []N) {
	for _, n := range nodes {
		w.walk(n)
	}
}

func (w walker) each(nodes ...Expr) { walkAll(w, nodes) }

func (w walker) blocks(blocks ...[]Stmt) {
	for _, block := range blocks {
		walkAll(w, block)
	}
}

func (w walker) arguments(args []Expr, keywords []Keyword) {
	walkAll(w, args)
	for _, keyword := range keywords {
		w.walk(keyword.Value)
	}
}

func (w walker) params(params []Param) {
	for _, param := range params {
		w.each(param.Annotation, param.Default)
	}
}

func (w walker) walk(n Node) {
	if n == nil || !w(n) {
		return
	}
	switch n := n.(type) {
	case *Module:
		w.blocks(n.Body)
	case Expr:
		w.expr(n)
	case Stmt:
		w.simple(n)
	}
}

func (w walker) simple(s Stmt) {
	switch s := s.(type) {
	case *Assign:
		walkAll(w, s.Targets)
		w.walk(s.Value)
	case *AnnAssign:
		w.each(s.Target, s.Annotation, s.Value)
	case *AugAssign:
		w.each(s.Target, s.Value)
	case *TypeAlias:
		w.walk(s.Value)
	case *ExprStmt:
		w.walk(s.Value)
	case *Return:
		w.walk(s.Value)
	case *Raise:
		w.each(s.Value, s.Cause)
	case *Assert:
		w.each(s.Test, s.Message)
	case *Delete:
		walkAll(w, s.Targets)
	case *BadStmt:
		walkAll(w, s.Parts)
	default:
		w.compound(s)
	}
}

func (w walker) compound(s Stmt) {
	switch s := s.(type) {
	case *ClassDef:
		walkAll(w, s.Decorators)
		w.arguments(s.Bases, s.Keywords)
		w.blocks(s.Body)
	case *FunctionDef:
		walkAll(w, s.Decorators)
		w.params(s.Params)
		w.walk(s.Returns)
		w.blocks(s.Body)
	case *If:
		w.walk(s.Test)
		w.blocks(s.Body, s.Else)
	case *For:
		w.each(s.Target, s.Iter)
		w.blocks(s.Body, s.Else)
	case *While:
		w.walk(s.Test)
		w.blocks(s.Body, s.Else)
	case *Try:
		w.blocks(s.Body)
		for _, handler := range s.Handlers {
			w.walk(handler.Type)
			w.blocks(handler.Body)
		}
		w.blocks(s.Else, s.Finally)
	case *With:
		for _, item := range s.Items {
			w.each(item.Value, item.Target)
		}
		w.blocks(s.Body)
	case *Match:
		w.walk(s.Subject)
		for _, c := range s.Cases {
			w.walk(c.Guard)
			w.blocks(c.Body)
		}
	}
}

func (w walker) expr(e Expr) {
	switch e := e.(type) {
	case *Attribute:
		w.walk(e.Value)
	case *Call:
		w.walk(e.Func)
		w.arguments(e.Args, e.Keywords)
	case *Subscript:
		w.each(e.Value, e.Index)
	case *Slice:
		w.each(e.Lower, e.Upper, e.Step)
	case *Starred:
		w.walk(e.Value)
	case *Binary:
		w.each(e.Left, e.Right)
	case *Unary:
		w.walk(e.Value)
	case *Compare:
		walkAll(w, e.Operands)
	case *IfExp:
		w.each(e.Body, e.Test, e.Else)
	case *Lambda:
		w.params(e.Params)
		w.walk(e.Body)
	case *Named:
		w.each(e.Target, e.Value)
	case *Await:
		w.walk(e.Value)
	case *Yield:
		w.walk(e.Value)
	case *Formatted:
		w.walk(e.Value)
	default:
		w.container(e)
	}
}

func (w walker) container(e Expr) {
	switch e := e.(type) {
	case *FString:
		walkAll(w, e.Parts)
	case *List:
		walkAll(w, e.Items)
	case *Tuple:
		walkAll(w, e.Items)
	case *Set:
		walkAll(w, e.Items)
	case *Dict:
		for _, item := range e.Items {
			w.each(item.Key, item.Value)
		}
	case *Comprehension:
		w.each(e.Key, e.Value)
		for _, clause := range e.Clauses {
			w.each(clause.Target, clause.Iter)
			walkAll(w, clause.Ifs)
		}
	case *BadExpr:
		walkAll(w, e.Parts)
	}
}
