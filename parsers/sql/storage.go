package sql

import "sync"

// storage holds the tokens and the first nodes of a tree. It serves one tree after
// another, since allocating it would take as long as parsing.
type storage struct {
	tokens []Token
	exprs  [128]Expr
	lists  [256]*Expr
	idents [128]Ident
}

var spareStorage = sync.Pool{New: func() any { return new(storage) }}

// Release lets another tree reuse this one's tokens and nodes. Only its Text and its Outline may be used afterwards.
func (t *Tree) Release() {
	const mostTokens = 1 << 14
	if t == nil || t.storage == nil || cap(t.Tokens) > mostTokens {
		return
	}
	s := t.storage
	clear(s.exprs[:min(t.Exprs, len(s.exprs))])
	s.tokens, t.storage, t.Tokens, t.Root = t.Tokens[:0], nil, nil, nil
	spareStorage.Put(s)
}
