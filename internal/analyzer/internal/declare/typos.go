package declare

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

// A syntax error is reported only where a declaration is at stake, since the
// grammar may lag behind Python. This file finds the declarations that a typo hides.

var (
	word        = regexp.MustCompile(`[\pL_][\pL\pN_]*`)
	importStart = regexp.MustCompile(`^(from|import)\b`)
	// importLike still fits an import after one slip of a key.
	importLike = regexp.MustCompile(`^\s*(from|import)\b|\simport\s|\bas\s+\w+\s*$|^\w[\w., ]*$`)
	// A lazy import is sound, and newer than the grammar.
	lazyImport   = regexp.MustCompile(`^lazy\s+(from|import)\b`)
	functionName = regexp.MustCompile(`^[^(\r\n]*?([\pL_][\pL\pN_]*)\s*\(`)

	modelDecorators = []string{"model", "expectation"}
	packageNames    = []string{"lakepact", "bauplan"}
)

// NamesOurPackage reports whether a text may import Lakepact, under either of its names.
func NamesOurPackage(text string) bool {
	return slices.ContainsFunc(packageNames, func(name string) bool { return strings.Contains(text, name) })
}

func (m *module) source(n python.Node) string { return m.text[n.Span().Start:n.Span().End] }

// opening is a node's text up to the first of some marks, or the end of its line.
func (m *module) opening(n python.Node, marks string) string {
	text := m.source(n)
	if i := strings.IndexAny(text, marks+"\r\n"); i >= 0 {
		return text[:i]
	}
	return text
}

func (m *module) syntaxProblem(n python.Node) diag.Diagnostic {
	cause := m.brokenAt(n.Span())
	return diag.New(diag.Syntax, cause.at, "%s", cause.message)
}

// resemblesModel reports whether a decorator is spelt much like a model's.
func (m *module) resemblesModel(decorator python.Node) bool {
	return hasWordLike(m.opening(decorator, "("), modelDecorators)
}

func hasWordLike(text string, names []string) bool {
	return slices.ContainsFunc(word.FindAllString(text, -1), func(w string) bool { return slices.Contains(names, w) || diag.Nearest(w, names) != "" })
}

// recoverFunctions takes decorators and a statement that does not parse, such as
// "df name():", for a function, so that its readers still find the model.
func (m *module) recoverFunctions() {
	for i, statement := range m.tree.Body[:max(0, len(m.tree.Body)-1)] {
		above, isBad := statement.(*python.BadStmt)
		below, bothBad := m.tree.Body[i+1].(*python.BadStmt)
		if !isBad || !bothBad || m.text[above.At.Start] != '@' {
			continue
		}
		if match := functionName.FindStringSubmatchIndex(m.source(below)); match != nil {
			at := diag.Span{Start: match[2], End: match[3]}.Shift(below.At.Start)
			def := &python.FunctionDef{Statement: below.Statement, Name: python.Ident{Name: m.text[at.Start:at.End], At: at}, Broken: true}
			def.Decorators = expressionsIn(above)
			m.functions = append(m.functions, definition{FunctionDef: def})
		}
	}
}

func expressionsIn(bad *python.BadStmt) (found []python.Expr) {
	for _, part := range bad.Parts {
		if statement, ok := part.(*python.ExprStmt); ok {
			part = statement.Value
		}
		if expr, ok := part.(python.Expr); ok {
			found = append(found, expr)
		}
	}
	return found
}

// brokenBinding finds a statement that does not parse and was most likely meant to bind a name.
func (m *module) brokenBinding(name string) (broken, bool) {
	for _, bad := range m.unparsed {
		text := m.opening(bad, "")
		if importStart.MatchString(text) {
			text = m.source(bad)
		}
		if m.isUnindented(bad) && !lazyImport.MatchString(text) && slices.Contains(word.FindAllString(text, -1), name) {
			return m.brokenAt(bad.At), true
		}
	}
	return broken{}, false
}

func (m *module) isUnindented(n python.Node) bool {
	before := m.text[:n.Span().Start]
	return !strings.HasSuffix(before, " ") && !strings.HasSuffix(before, "\t")
}

// importErrors lists the syntax errors in the imports above a file's first definition.
func (m *module) importErrors() (problems []diag.Diagnostic) {
	for _, statement := range m.tree.Body {
		_, isFunction := statement.(*python.FunctionDef)
		_, isClass := statement.(*python.ClassDef)
		line := m.opening(statement, "")
		if isFunction || isClass || strings.HasPrefix(line, "@") {
			break
		}
		cause, isBroken := m.syntaxError(statement.Span())
		if isBroken && (isImportLike(line) || isImportLike(m.lineAt(cause.At.Start))) {
			problems = append(problems, m.syntaxProblem(statement))
		}
	}
	return problems
}

func isImportLike(line string) bool {
	code, _, _ := strings.Cut(line, "#")
	return importLike.MatchString(code) && !lazyImport.MatchString(code)
}

func (m *module) lineAt(offset int) string {
	line, _, _ := strings.Cut(m.text[strings.LastIndexAny(m.text[:offset], "\r\n")+1:], "\n")
	return line
}

// namesModels reports whether a text has a word much like those that declare a model.
func namesModels(text string) bool {
	return hasWordLike(text, slices.Concat(modelDecorators, packageNames))
}

// addTypos reports the broken imports of a file with declarations, and the decorators that decorate nothing.
func (e *evaluator) addTypos(f *File, m *module) {
	in := m.scope.place()
	if len(f.Models)+len(f.Schemas) > 0 {
		f.Problems = append(f.Problems, m.importErrors()...)
	}
	for _, bad := range m.unparsed {
		line := m.opening(bad, "")
		importsUs := importStart.MatchString(line) && hasWordLike(line, packageNames)
		derives := m.ours && strings.Contains(line, "TableSchema") && !lazyImport.MatchString(line)
		decorates := m.ours && strings.HasPrefix(line, "@") && namesModels(m.source(bad)) ||
			slices.ContainsFunc(expressionsIn(bad), func(expr python.Expr) bool { return makesModel(e.eval(in, expr)) })
		switch {
		case m.isRecovered(bad, f):
		case importsUs || derives || decorates:
			f.Problems = append(f.Problems, m.syntaxProblem(bad))
		case m.ours && strings.HasPrefix(line, "@"):
			f.Problems = append(f.Problems, diag.New(diag.Unchecked, m.brokenAt(bad.At).at, "this decorator could not be parsed, so it makes no model"))
		}
	}
	for i, statement := range m.tree.Body[:max(0, len(m.tree.Body)-1)] {
		alone, isExpr := statement.(*python.ExprStmt)
		if def, isFunction := m.tree.Body[i+1].(*python.FunctionDef); isExpr && isFunction {
			f.Problems = append(f.Problems, e.unapplied(in, def, alone.Value)...)
		}
	}
}

// unapplied notes a model's decorator that lacks its "@", or that shares a line with what is before it.
func (e *evaluator) unapplied(in place, def *python.FunctionDef, expr python.Expr) []diag.Diagnostic {
	if joined, ok := expr.(*python.Binary); ok && joined.Op == "@" {
		expr = joined.Right
	}
	it := e.eval(in, expr)
	if !isBareDecorator(it) && !(in.scope.module.ours && mustFail(it.value) && in.scope.module.resemblesModel(expr)) {
		return nil
	}
	return []diag.Diagnostic{
		diag.New(diag.Unchecked, it.at, "%q is not part of the pipeline, as this does not decorate it", def.Name.Name).
			WithHelp(`start a line with "@" and the decorator`),
	}
}

// failingDecorators reports what must fail in the decorators of a function that is no model, but may be meant as one.
func (e *evaluator) failingDecorators(in place, def *python.FunctionDef, applied []item) []diag.Diagnostic {
	m := in.scope.module
	if !m.ours {
		return nil
	}
	above := strings.TrimSuffix(strings.TrimSuffix(m.text[:def.At.Start], "\n"), "\r")
	head := diag.Span{Start: strings.LastIndexAny(above, "\r\n") + 1, End: def.Name.At.Start}
	readsModel := e.readsModel(in, def)
	if cause, ok := m.syntaxError(head); ok && (readsModel || namesModels(m.text[head.Start:head.End])) {
		return []diag.Diagnostic{diag.New(diag.Syntax, in.locate(cause.At), "%s", cause.Message)}
	}
	r := reader{evaluator: e, rule: diag.InvalidModel}
	for i, it := range applied {
		if notes := e.unapplied(in, def, def.Decorators[i]); notes != nil {
			return notes
		}
		missing, _ := it.value.(undefined)
		if mustFail(it.value) && (readsModel || missing.owner == "lakepact" || namesModels(m.opening(def.Decorators[i], "(")) || NamesOurPackage(m.source(def.Decorators[i]))) {
			r.reportUnresolved(it, "")
		}
	}
	return r.problems
}

// isBareDecorator leaves out model(function), which is a decorator that is applied by hand.
func isBareDecorator(it item) bool {
	c, _ := asCall(it.value)
	return isModelDecorator(it) && !slices.ContainsFunc(c.args, func(arg item) bool { return arg.value == opaque("a function") })
}

// isRecovered reports whether broken text holds the decorators of a model, which reports its own error.
func (m *module) isRecovered(bad *python.BadStmt, f *File) bool {
	for _, model := range f.Models {
		i, found := m.functionAt(model.Whole.Start)
		if found && len(m.functions[i].Decorators) > 0 && bad.At.Contains(m.functions[i].Decorators[0].Span().Start) {
			return true
		}
	}
	return false
}

// isBrokenModel reports whether a function has a decorator that must fail, and is otherwise written as a model is.
func (e *evaluator) isBrokenModel(in place, def *python.FunctionDef, applied []item) bool {
	m := in.scope.module
	for i, it := range applied {
		_, unparsed := def.Decorators[i].(*python.BadExpr)
		if (unparsed || mustFail(it.value)) && (m.ours && m.resemblesModel(def.Decorators[i]) || e.readsModel(in, def)) {
			return true
		}
	}
	return false
}

func mustFail(v value) bool {
	_, mayWork := v.(unknown)
	return isUnresolved(v) && !mayWork
}

// misimported reports a decorator that is written as a model's, and comes from nowhere or from a module such as "lakpact".
func (e *evaluator) misimported(in place, def *python.FunctionDef) (diag.Diagnostic, bool) {
	for _, decorator := range def.Decorators {
		decorator = pytree.Callee(decorator)
		it := e.eval(in, decorator)
		if isUnresolved(it.value) && slices.Contains(modelDecorators, pytree.Dotted(decorator)) {
			r := reader{evaluator: e, rule: diag.InvalidModel}
			r.reportUnresolved(it, "whether this makes a model")
			return r.problems[0], true
		}
		name, _ := it.value.(external)
		dot := strings.LastIndex(string(name), ".")
		if dot < 0 || !slices.Contains(modelDecorators, string(name[dot+1:])) {
			continue
		}
		module := string(name[:dot])
		problem := diag.New(diag.Unchecked, in.locate(decorator.Span()), "%q is not part of the pipeline, as this comes from the module %q", def.Name.Name, module)
		if meant := diag.Nearest(module, packageNames); meant != "" && len(module) <= len(meant)+1 {
			return diag.New(diag.InvalidModel, problem.Location, "%s", problem.Message).WithHelp("did you mean to import %q?", meant), true
		}
		if written, _, _ := strings.Cut(pytree.Dotted(decorator), "."); ourModules[written] {
			return problem, true
		}
	}
	return diag.Diagnostic{}, false
}
