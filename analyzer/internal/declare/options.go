package declare

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
)

// modelReader reads one model, in either language.
type modelReader struct {
	reader
	model pipeline.Model
	// given says where each option was set, and unread whether one could not be read.
	given  map[string]diag.Location
	unread bool
}

func (e *evaluator) modelReader(file string, name pipeline.Name) *modelReader {
	return &modelReader{
		reader: reader{evaluator: e, rule: diag.InvalidModel},
		model:  pipeline.Model{Name: name, File: file, Language: source.Python, Strategy: pipeline.None},
	}
}

// option sets one of the options that both languages have.
func (m *modelReader) option(name string, it item) {
	if m.given == nil {
		m.given = map[string]diag.Location{}
	}
	m.given[name] = it.at
	before := len(m.problems)
	switch name {
	case "name":
		if written, ok := m.tableName(it, "a model's name"); ok {
			m.model.Name = written
		}
	case "materialization_strategy":
		if word := m.choice(it, name, "NONE", "REPLACE", "APPEND", "OVERWRITE_PARTITIONS"); word != "" {
			m.model.Strategy = pipeline.Strategy(word)
		}
	case "cache_strategy":
		m.model.NoCache = m.choice(it, name, "DEFAULT", "NONE") == "NONE"
	case "engine":
		m.model.Spark = m.choice(it, name, "duckdb", "local", "spark") == "spark"
	case "severity":
		m.model.Warn = m.choice(it, name, "error", "warn") == "warn"
	case "overwrite_filter":
		m.model.OverwriteFilter, _ = m.name(it, name)
	case "partitioned_by":
		m.partitionedBy(it)
	case "columns":
		m.model.Listed, _ = m.names(it, "a column's name")
	}
	m.unread = m.unread || len(m.problems) > before
}

// tableName reads name or namespace.name.
func (r *reader) tableName(it item, what string) (pipeline.Name, bool) {
	name, ok := r.name(it, what)
	if ok && !isTableName(name.Text) {
		r.fail(name.At, "%q is not a table's name: write name or namespace.name", name.Text)
		return pipeline.Name{}, false
	}
	return name, ok
}

func isTableName(name string) bool {
	namespace, table, qualified := strings.Cut(name, ".")
	return namespace != "" && (!qualified || table != "" && !strings.Contains(table, "."))
}

func (m *modelReader) partitionedBy(it item) {
	written, _ := m.names(it, "an entry of partitioned_by")
	for _, list := range written {
		for _, entry := range splitEntries(list) {
			partition, ok := m.partition(entry)
			if ok && slices.ContainsFunc(m.model.Partitions, func(p pipeline.Partition) bool {
				return p.Transform == partition.Transform && p.Column.Text == partition.Column.Text
			}) {
				m.fail(entry.At, "%s is in partitioned_by twice", entry.Text)
			} else if ok {
				m.model.Partitions = append(m.model.Partitions, partition)
			}
		}
	}
}

// splitEntries splits at the commas outside brackets and quotes.
func splitEntries(list pipeline.Name) []pipeline.Name {
	var entries []pipeline.Name
	var quote rune
	start, depth := 0, 0
	for i, c := range list.Text + "," {
		switch {
		case i == len(list.Text) || c == ',' && depth == 0 && quote == 0:
			if entry := trimmed(part(list, start, i)); entry.Text != "" {
				entries = append(entries, entry)
			}
			start = i + 1
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return entries
}

// unquoted drops the quotes around a name, if they are its only ones of that kind.
func unquoted(name pipeline.Name) pipeline.Name {
	if s := name.Text; len(s) >= 2 && (s[0] == '"' || s[0] == '\'') && strings.IndexByte(s[1:], s[0]) == len(s)-2 {
		return part(name, 1, len(s)-1)
	}
	return name
}

var (
	transformSyntax = regexp.MustCompile(`^(\w+)\s*(?:\[\s*(\d+)\s*\])?\((.*)\)$`)
	transforms      = []string{"identity", "year", "month", "day", "hour", "bucket", "truncate"}
)

// partition reads a column, day(column) or bucket(16, column). As engines differ,
// the transform may be a plural and its size may come last.
func (m *modelReader) partition(entry pipeline.Name) (pipeline.Partition, bool) {
	match := transformSyntax.FindStringSubmatchIndex(entry.Text)
	if match == nil {
		if strings.Count(entry.Text, "(") != strings.Count(entry.Text, ")") {
			m.report(m.fault(entry.At, "%q is not a column or a transform of one", entry.Text).WithHelp("write it like day(pickup)"))
			return pipeline.Partition{}, false
		}
		return pipeline.Partition{Transform: "identity", Column: unquoted(entry)}, true
	}
	name, args := part(entry, match[2], match[3]), splitEntries(part(entry, match[6], match[7]))
	if match[4] >= 0 {
		args = append(args, part(entry, match[4], match[5]))
	}
	p := pipeline.Partition{Transform: strings.TrimSuffix(strings.ToLower(name.Text), "s")}
	if !slices.Contains(transforms, p.Transform) {
		m.report(suggest(m.fault(name.At, "unknown partition transform %q", name.Text), name, transforms))
		return p, false
	}
	form := "(column)"
	if p.Transform == "bucket" || p.Transform == "truncate" {
		form = "(16, column), with a size above 0"
		i := slices.IndexFunc(args, func(arg pipeline.Name) bool {
			size, err := strconv.ParseInt(arg.Text, 10, 32)
			p.Size = int(size)
			return err == nil && size > 0
		})
		if i < 0 {
			args = nil
		} else {
			args = slices.Delete(args, i, i+1)
		}
	}
	if len(args) != 1 {
		m.fail(entry.At, "%s is written %[1]s%s", p.Transform, form)
		return p, false
	}
	p.Column = unquoted(args[0])
	return p, true
}

// checkOptions judges the options together, unless one of them could not be read.
func (m *modelReader) checkOptions() {
	model, strategy := &m.model, m.given["materialization_strategy"]
	overwrites := model.Strategy == pipeline.OverwritePartitions
	filtered := strings.TrimSpace(model.OverwriteFilter.Text) != ""
	switch {
	case m.unread:
	case model.Expectation && model.Strategy != pipeline.None:
		m.fail(strategy, "an expectation stores nothing, so it has no materialization_strategy")
	case !model.Expectation && model.Warn:
		m.report(m.fault(m.given["severity"], "only an expectation has a severity").WithHelp("add -- lakepact: kind = expectation"))
	case overwrites && len(model.Partitions) == 0:
		m.fail(strategy, "OVERWRITE_PARTITIONS needs partitioned_by, and an overwrite_filter on those columns")
	case overwrites && !filtered:
		m.fail(strategy, "OVERWRITE_PARTITIONS needs an overwrite_filter that says which rows to replace")
	case filtered && !overwrites && !m.project.Bauplan:
		m.report(m.fault(m.given["overwrite_filter"], "overwrite_filter has no effect on a model whose strategy is %s", model.Strategy).
			WithHelp("set materialization_strategy to OVERWRITE_PARTITIONS, or remove the filter"))
	}
	if !overwrites {
		model.OverwriteFilter = pipeline.Name{}
	}
}

// finish adds the model and its problems to a file.
func (m *modelReader) finish(f *File) {
	m.model.Broken, m.model.Dynamic = m.failed, m.dynamic
	for _, problem := range m.problems {
		if problem.File == m.model.File {
			problem.Model = m.model.Name.Text
		}
		f.Problems = append(f.Problems, problem)
	}
	model := m.model
	f.Models = append(f.Models, &model)
}
