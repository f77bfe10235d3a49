package analyzer

import (
	"maps"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/quarantine"
	"github.com/lakepact/lakepact/internal/rules"
)

// judge applies the rules to a model whose code has been followed. It is cheap,
// and unlike the inference it may point into other files, so it is not cached.
func (s *Snapshot) judge(t *task) *Checked {
	c := &Checked{Model: t.Model.Model, Table: t.Table, Schema: t.Schema, Inference: t.Body, job: &t.Job, ownKey: t.ownKey, view: s.views.at(t.node), made: facts.Unknown()}
	if t.Inferred() {
		c.view = front.NewView(pipeline.WithKeptRows(t.Output(), s.keptBy(t.Model)), Key{})
	}
	c.View = c.view.Table
	seen := s.forRules(c)
	if seen.Sound {
		c.made = facts.Table{Columns: pipeline.Spelled(c.Model, t.Schema, t.Body.Output), Open: t.Body.Output.Open}
	}
	seen.Needs = make([]rules.Need, len(t.Needs))
	references := t.References()
	for i, need := range t.Needs {
		seen.Needs[i] = needForRules(&t.Job, i, references)
		seen.Needs[i].Need, seen.Needs[i].Itself = need, s.links.nodes[t.node].targets[i] == t.node
	}
	unbound := s.bindTests(seen)
	verdict := rules.Check(seen)
	c.proved, c.proofs = verdict.Proved, verdict.Proofs
	c.problems, c.open = append(verdict.Problems, unbound...), !seen.Sound || seen.Excused || t.Body.Lost != nil
	c.unknown, c.inherited = verdict.Unknown, verdict.Inherited
	if !t.Source.Declared.Unreadable {
		c.problems = append(c.problems, s.bindChecks(c.View)...)
	}
	return c
}

// keptBy gives the stored table that a model adds to, or nil if there is none. Without a catalog to ask, it may hold any rows.
func (s *Snapshot) keptBy(m *front.Model) *pipeline.Table {
	if !m.Strategy.Incremental() {
		return nil
	}
	if _, isKeeper := s.lake.(keeper); !isKeeper || !s.lake.Known() {
		return pipeline.UnknownTable(m.Table, false)
	}
	return s.links.kept[m.Table]
}

// forRules gives a model as the rules see it, without its needs.
func (s *Snapshot) forRules(c *Checked) *rules.Model {
	job := c.job
	m := &rules.Model{
		Model: c.Model, Project: ruleProject{s}, Table: c.Table, Schema: c.Schema, Body: job.Body, Overwrite: job.Overwrite,
		Parameters: job.Parameters, LocalNames: job.Source.Outline.CTEs, Excused: job.Excused(), View: c.View, Kept: s.keptBy(job.Model),
		Sound:  len(job.Body.Problems) == 0 && !job.Broken && !job.Source.Declared.Unreadable,
		Editor: ruleEditor{s, job},
	}
	if c.Quarantine != "" {
		m.KeptQuarantine = s.links.kept[c.Table+quarantine.Suffix]
	}
	if job.Source.Declared.Unreadable {
		m.Body.Problems = nil
	}
	for _, reader := range s.links.published[c.Table] {
		if !s.Owns(reader) {
			m.Readers = append(m.Readers, rules.Reader(reader))
		}
	}
	return m
}

func needForRules(job *front.Job, i int, references []pipeline.Reference) (need rules.Need) {
	if i >= job.Reads {
		need.Reference = &references[i-job.Reads]
	} else if i < len(job.Inputs) {
		need.Input = &job.Inputs[i]
	}
	if i < len(job.Filters) {
		need.FilterProblems, need.FilterHazards = job.Filters[i].Problems, job.Filters[i].Hazards
	}
	if found := job.Tables[i]; found != nil {
		need.Found, need.Filtered = found.Table, job.Filtered(i, found)
	}
	return need
}

// Owns reports whether a published table is this project's own, so that its next run answers for it.
func (s *Snapshot) Owns(reader Reader) bool {
	maker := s.maker(reader.Table, false)
	return maker != outside && s.modelAt(maker).Materialized() || reader.Project != "" && reader.Project == s.sources.Project.Name
}

// linksForRules lists the names that are defined twice, and the cycles.
func (s *Snapshot) linksForRules() (links rules.Links) {
	for _, pair := range s.links.twins {
		links.Duplicates = append(links.Duplicates, rules.Duplicate{Name: s.modelAt(pair[0]).Name, Other: s.modelAt(pair[1]).Name.At})
	}
	for _, data := range s.data {
		if i, ok := s.links.byName[ident.Fold(data.view.Name)]; ok {
			links.Duplicates = append(links.Duplicates, rules.Duplicate{Name: s.modelAt(i).Name, Other: data.view.At})
		}
	}
	links.Duplicates = append(links.Duplicates, s.quarantineTwins()...)
	for _, cycle := range s.links.cycles {
		circle := make([]rules.Link, len(cycle))
		for k, i := range cycle {
			m, next := s.modelAt(i), cycle[(k+1)%len(cycle)]
			circle[k] = rules.Link{Model: m.Name.Text, Next: s.modelAt(next).Name.Text, At: m.Needs[slices.Index(s.links.nodes[i].targets, next)].At}
		}
		links.Cycles = append(links.Cycles, circle)
	}
	return links
}

// ruleProject is a snapshot as rules.Project.
type ruleProject struct{ *Snapshot }

func (p ruleProject) Settings() rules.Settings {
	project := p.sources.Project
	settings := rules.Settings{
		File: project.File, Name: project.Name, Namespace: project.Namespace,
		Broken: project.Broken, HasFiles: len(project.Files) > 0, HasLake: p.lake.Known(),
	}
	for _, parameter := range project.Parameters {
		settings.Parameters = append(settings.Parameters, parameter.Name.Value)
	}
	return settings
}

func (p ruleProject) TableNames() []string  { return p.tableNames().short }
func (p ruleProject) SchemaNames() []string { return slices.Collect(maps.Keys(p.sources.Schemas)) }

func (p ruleProject) Makes(table string) bool {
	return p.maker(table, true) != outside || p.dataFile(table, true) != nil || p.quarantiner(table, true) != outside
}
