package declare

import (
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/internal/writemode"
)

// modelReader reads one model, in either language.
type modelReader struct {
	reader
	model pipeline.Model
	// given says where each option was set, and unread whether one could not be read.
	given  map[string]diag.Location
	unread bool
	// quarantines is on_violation = quarantine.
	quarantines bool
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
		if word := m.choice(it, name, name); word != "" {
			m.model.Strategy = pipeline.Strategy(word)
		}
	case "cache_strategy":
		m.model.NoCache = m.choice(it, name, name) == "NONE"
	case "on_violation", "max_quarantined":
		m.quarantineOption(name, it)
	case "full_refresh":
		m.model.NoFullRefresh = m.choice(it, name, name) == "never"
	case "engine":
		m.model.Spark = m.choice(it, name, name) == "spark"
	case "severity":
		m.model.Warn = m.choice(it, name, name) == "warn"
	case "overwrite_filter":
		m.model.OverwriteFilter, _ = m.name(it, name)
	case "delete_when":
		m.model.DeleteWhen, _ = m.name(it, name)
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

// checkOptions judges the options together, unless one of them could not be read.
func (m *modelReader) checkOptions() {
	model, strategy := &m.model, m.given["materialization_strategy"]
	overwrites := writemode.OfStrategy(model.Strategy).Filtered
	filtered := strings.TrimSpace(model.OverwriteFilter.Text) != ""
	switch {
	case m.unread:
	case model.Expectation && model.Strategy != pipeline.None:
		m.fail(strategy, "an expectation stores nothing, so it has no materialization_strategy")
	case !model.Expectation && model.Warn:
		m.report(m.fault(m.given["severity"], "only an expectation has a severity").WithHelp("add -- lakepact: kind = expectation"))
	case overwrites && len(model.Partitions) == 0:
		m.fail(strategy, "%s needs partitioned_by, and an overwrite_filter on those columns", model.Strategy)
	case overwrites && !filtered:
		m.fail(strategy, "%s needs an overwrite_filter that says which rows to replace", model.Strategy)
	case filtered && !overwrites && !m.project.Bauplan:
		m.report(m.fault(m.given["overwrite_filter"], "overwrite_filter has no effect on a model whose strategy is %s", model.Strategy).
			WithHelp("set materialization_strategy to OVERWRITE_PARTITIONS, or remove the filter"))
	}
	if !overwrites {
		model.OverwriteFilter = pipeline.Name{}
	}
	m.checkDeleteWhen()
}

func (m *modelReader) checkDeleteWhen() {
	model := &m.model
	deletes, merges := strings.TrimSpace(model.DeleteWhen.Text) != "", writemode.OfStrategy(model.Strategy).Keyed
	if deletes && !merges && !m.unread {
		m.report(m.fault(m.given["delete_when"], "delete_when has no effect on a model whose strategy is %s", model.Strategy).
			WithHelp("set materialization_strategy to MERGE, or leave those rows out of the output"))
	}
	if !deletes || !merges {
		model.DeleteWhen = pipeline.Name{}
	}
}

func (m *modelReader) checkFullRefresh() {
	if m.model.NoFullRefresh && !m.unread && !m.model.Strategy.Incremental() {
		m.report(m.fault(m.given["full_refresh"], "full_refresh = never protects earlier rows, and the strategy %s keeps none", m.model.Strategy).
			WithHelp("choose a materialization_strategy that keeps them, such as APPEND, or remove full_refresh"))
	}
}

// finish adds the model and its problems to a file.
func (m *modelReader) finish(f *File) {
	m.checkQuarantine()
	m.checkFullRefresh()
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
