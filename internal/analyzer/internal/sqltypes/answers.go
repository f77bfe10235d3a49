package sqltypes

import (
	"context"
	_ "embed"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/lakepact/lakepact/internal/duck"
)

// generated has a line for each common signature: the signature, a tab, and its type.
//
//go:embed signatures.txt
var generated string

var common = sync.OnceValue(func() map[string]*Type {
	all, types := make(map[string]*Type, strings.Count(generated, "\n")), map[string]*Type{}
	for line := range strings.Lines(generated) {
		signature, name, _ := strings.Cut(line[:len(line)-1], "\t")
		if types[name] == nil {
			types[name] = Named(name)
		}
		all[signature] = types[name]
	}
	return all
})

// answer is the engine's word on a signature. It has neither part if the engine could not say.
type answer struct {
	result  *Type
	failure *duck.Error
}

// Answers remembers what an engine has said. It is safe for parallel use.
type Answers struct {
	engine duck.Engine
	common func() map[string]*Type
	asked  *lru.Cache[string, answer]
}

// NewAnswers returns answers that start with the generated ones, and leave the engine alone until they need it.
func NewAnswers(engine duck.Engine) *Answers {
	const remembered = 1 << 15
	asked, _ := lru.New[string, answer](remembered) // It refuses only a size below 1.
	return &Answers{engine: engine, common: common, asked: asked}
}

func (a *Answers) to(ctx context.Context, s *signature) answer {
	if s.unknown {
		return answer{}
	}
	if known := a.common()[string(s.text)]; known != nil && !s.runs {
		return answer{result: known}
	}
	key := string(s.text)
	if s.runs {
		key = "run " + key
	}
	if known, ok := a.asked.Get(key); ok {
		return known
	}
	bound, err := a.engine.Bind(ctx, []duck.Query{s.probe()})
	if err != nil || bound[0].Unchecked != "" {
		return answer{}
	}
	said := answer{failure: bound[0].Error}
	// A function such as struct_pack names its fields after the columns that it is given.
	if types := bound[0].Types; len(types) == 1 && !strings.Contains(types[0], OperandName) {
		said.result = Named(types[0])
	}
	a.asked.Add(key, said)
	return said
}
