package run

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/sql"
)

type parameter struct {
	engine.Parameter
	// stamp stands for the value in fingerprints, which are stored.
	stamp func() string
}

type parameters map[string]parameter

var notInVariable = regexp.MustCompile(`[^A-Z0-9]`)

func undeclared(project *parsers.Project, name string) error {
	var names []string
	for _, declared := range project.Parameters {
		names = append(names, declared.Name.Value)
	}
	return fmt.Errorf("%s declares no parameter %q%s", project.File, name, diag.DidYouMean(name, names))
}

func resolveParameters(project *parsers.Project, given map[string]string, tasks []*task) (parameters, error) {
	values := parameters{}
	for _, declared := range project.Parameters {
		name := declared.Name.Value
		text, found := given[name]
		if !found {
			text, found = os.LookupEnv(variable(name))
		}
		if !found {
			text, found = declared.Default, declared.HasDefault
		}
		if !found {
			continue
		}
		value, err := parseParameter(declared, text)
		if err != nil {
			return nil, fmt.Errorf("parameter %s: %w", name, err)
		}
		values[name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if project.Parameter(name) == nil {
			return nil, undeclared(project, name)
		}
	}
	for _, t := range tasks {
		if t.step == nil {
			continue
		}
		if err := values.suffice(t.step); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func variable(name string) string {
	return "LAKEPACT_PARAM_" + notInVariable.ReplaceAllString(strings.ToUpper(name), "_")
}

func parseParameter(declared parsers.Parameter, text string) (parameter, error) {
	text, err := declared.Parse(text)
	if err != nil {
		return parameter{}, err
	}
	p := parameter{Parameter: engine.Parameter{Parameter: duck.ParameterOf(declared.Name.Value, declared.Type, text), Declared: declared.Type}}
	switch p.Kind {
	case contract.Date32:
		p.Text = time.Unix(p.Ordinal()*secondsInDay, 0).UTC().Format(time.DateOnly)
	case contract.TimestampMicro:
		p.Text = time.UnixMicro(p.Ordinal()).UTC().Format("2006-01-02 15:04:05.000000")
	case contract.TimestampMicroUTC:
		p.Text = time.UnixMicro(p.Ordinal()).UTC().Format("2006-01-02 15:04:05.000000-07:00")
	}
	p.stamp = func() string { return p.Declared + ":" + p.Text }
	if p.isSecret() {
		// A slow hash, so that whoever reads the catalog cannot cheaply test guesses.
		p.stamp = sync.OnceValue(func() string {
			key, _ := pbkdf2.Key(sha256.New, text, []byte("lakepact parameter "+p.Name), 600_000, 32)
			return string(key)
		})
	}
	return p, nil
}

func (p parameter) isSecret() bool { return p.Declared == "secret" }

// of gives the values that a step uses.
func (p parameters) of(step *graph.Step) engine.Parameters {
	used := make(engine.Parameters, len(step.Parameters))
	for i, name := range step.Parameters {
		used[i] = p[name].Parameter
	}
	return used
}

// suffice reports what a step lacks, or would give away.
func (p parameters) suffice(step *graph.Step) error {
	for _, name := range step.Parameters {
		value, found := p[name]
		if !found {
			return fmt.Errorf("%s needs parameter %s, which has no default; pass --param %[2]s=VALUE or set %s", step.Name.Text, name, variable(name))
		}
		if value.isSecret() && sql.UsesParameter(step.OverwriteFilter.Text, name) {
			return fmt.Errorf("the overwrite_filter of %s is stored with its table, so it cannot use the secret %s", step.Name.Text, name)
		}
	}
	return nil
}

func (p parameters) public() map[string]string {
	texts := map[string]string{}
	for name, value := range p {
		if !value.isSecret() {
			texts[name] = value.Text
		}
	}
	return texts
}

func (p parameters) secrets() []string {
	var texts []string
	for _, value := range p {
		if value.isSecret() {
			texts = append(texts, value.Text)
		}
	}
	return texts
}
