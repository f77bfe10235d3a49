package analyzer

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/analyzer/internal/query"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/internal/rules"
	"github.com/lakepact/lakepact/internal/spark/sparksql"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Plan gives the steps of a run. The caller has seen to it that there are no errors;
// those that a run cannot get past are refused here even if they were suppressed.
func (s *Snapshot) Plan() (*graph.Plan, error) {
	p := s.newPlanner()
	if problems := rules.CheckLinks(s.linksForRules()); len(problems) > 0 {
		return nil, p.errorOf(problems[0])
	}
	plan := &graph.Plan{Project: s.sources.Project}
	for i := range s.data {
		plan.Files = append(plan.Files, p.file(i))
	}
	order, _, _ := graph.Order(s.links.needs())
	for _, i := range order {
		plan.Steps = append(plan.Steps, p.step(s.checked.at(i)))
	}
	return plan, p.err
}

// Contract gives the contract of a schema, a model or a files: entry, with places.
func (s *Snapshot) Contract(name string) (contract.Contract, error) {
	schema, problems := s.sources.NamedSchema(pipeline.Name{Text: name})
	if table := s.Table(name, false); len(problems) > 0 && table != nil && table.Schema != nil {
		schema = table.Schema
	} else if len(problems) > 0 {
		return contract.Contract{}, fmt.Errorf("%s; %s", problems[0].Message, problems[0].Help)
	}
	p := s.newPlanner()
	return *p.contract(schema), p.err
}

type planner struct {
	*Snapshot
	lines map[string]*diag.Lines
	// err is the first thing found that cannot be run.
	err error
}

func (s *Snapshot) newPlanner() *planner {
	return &planner{Snapshot: s, lines: map[string]*diag.Lines{}}
}

func (p *planner) position(at diag.Location) (line, column int) {
	if p.lines[at.File] == nil {
		text, _ := p.Text(at.File)
		p.lines[at.File] = diag.NewLines(text)
	}
	line, column = p.lines[at.File].Position(at.Start, diag.Characters)
	return line + 1, column + 1
}

func (p *planner) place(at diag.Location) string {
	line, column := p.position(at)
	return fmt.Sprintf("%s:%d:%d", at.File, line, column)
}

func (p *planner) errorOf(d diag.Diagnostic) error {
	return fmt.Errorf("%s: %s", p.place(d.Location), d.Message)
}

func (p *planner) refuse(at diag.Location, format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("%s: %s; `lakepact check` says why", p.place(at), fmt.Sprintf(format, args...))
	}
}

func (p *planner) contract(schema *pipeline.Schema) *contract.Contract {
	c := schema.Contract()
	c.Place = p.place(schema.At)
	if schema.Incomplete {
		p.refuse(schema.At, "%s cannot be read in full from its text, so it cannot be enforced", schema.Title())
	}
	for i, field := range schema.Fields {
		c.Columns[i].Place = p.place(field.At)
		if field.Doubtful || pipeline.Holds(field.Type, contract.Unknown) {
			p.refuse(field.At, "column %q cannot be read in full from its text, so it cannot be enforced", field.Name)
		}
	}
	for i, check := range schema.Checks {
		c.Checks[i].Place = p.place(check.At)
		if _, fault := rowcheck.Parse(check.Condition); fault != nil {
			p.refuse(check.At, "the check %q cannot be enforced, since %s", check.Name, fault.Message)
		}
	}
	return &c
}

func (p *planner) file(i int) graph.FileStep {
	step := graph.FileStep{Table: p.data[i].view.Name, Index: i}
	if schema := p.data[i].view.Schema; schema != nil {
		step.Contract = p.contract(schema)
	}
	return step
}

func (p *planner) step(c *Checked) *graph.Step {
	step := &graph.Step{Model: c.Model, Table: c.Table, Contract: contract.Contract{AllowExtra: true}, Volatile: c.job.Source.Outline.Volatile}
	step.Line, _ = p.position(c.Name.At)
	if c.Dynamic != "" || c.Broken {
		p.refuse(c.Name.At, "%q cannot be read in full from its text, so it cannot be run", c.Name.Text)
	}
	if faults := c.job.Source.Outline.Faults; len(faults) > 0 && !c.Spark {
		p.refuse(faults[0].Span.In(c.File), "%s", faults[0].Message)
	}
	step.SQL = sql.ForEngine(c.job.Source.Code.Text)
	if c.Schema != nil {
		step.Contract = *p.contract(c.Schema)
	}
	p.describeOutput(step)
	for i, need := range c.job.Needs {
		if input := c.job.Tables[i]; input != nil && input.Name == c.Table && i < c.job.Reads && need.Ref == "" && !c.Materialized() {
			p.refuse(need.At, "%q reads itself, and has no stored rows to read", c.Name.Text)
		}
		if input := c.job.Tables[i]; input != nil && input.Name != c.Table && need.Ref == "" && (input.Model != nil || p.dataFile(input.Name, false) != nil) {
			step.After = append(step.After, input.Name)
		}
		switch maker := p.Quarantiner(need.Table); {
		case maker == nil || need.Ref != "" || c.job.Tables[i] == nil:
		case maker == c:
			p.refuse(need.At, "%q needs its own quarantine table", c.Name.Text)
		default:
			step.After = append(step.After, maker.Table)
		}
		if i < c.job.Reads && (c.job.Tables[i] != nil || !need.Optional) {
			step.Reads = append(step.Reads, p.read(c, i))
		}
	}
	step.After, step.Parameters, step.Fingerprint = sortedSet(step.After), p.parameters(c), fingerprint(c, step)
	step.Volatile = step.Volatile || c.job.VolatileFilter
	return step
}

func (p *planner) describeOutput(step *graph.Step) {
	d, ok := p.Describe(step.Table)
	if !ok || step.Expectation {
		return
	}
	step.Contract.Doc = d.Doc
	for i, column := range d.Columns {
		if i < len(step.Contract.Columns) {
			step.Contract.Columns[i].Doc, step.Contract.Columns[i].Lineage = column.Doc, column.Lineage
		} else {
			step.Inferred = append(step.Inferred, column.Column)
		}
	}
}

func (p *planner) read(c *Checked, i int) graph.Read {
	var read graph.Read
	read.Table, read.Used, read.UsesAll = c.used(i)
	if i < len(c.Model.Inputs) {
		read.Input = &c.Model.Inputs[i]
		if read.Input.Projection != nil {
			read.Projection = p.contract(read.Input.Projection)
		}
	}
	return read
}

// parameters lists those of the project that a model needs, sorted.
func (s *Snapshot) parameters(c *Checked) (names []string) {
	for _, argument := range c.Arguments {
		names = append(names, argument.Parameter.Text)
	}
	inQuery := sql.Parameters
	if c.Spark {
		inQuery = sparksql.Parameters
	}
	used := slices.Concat(inQuery(c.job.Source.Code.Text), sql.Parameters(c.Condition().Text))
	for _, in := range c.Model.Inputs {
		used = append(used, sql.Parameters(in.Filter.Text)...)
	}
	for _, parameter := range used {
		if declared := query.Parameter(s.sources.Project, parameter.Name); declared != nil {
			names = append(names, declared.Name.Value)
		}
	}
	return sortedSet(names)
}
