package rules

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/untyped"
)

// BreakingChange is the rule's name.
const BreakingChange diag.Rule = "breaking-change"

var _ = register(Rule{
	Name: BreakingChange, Level: diag.Error,
	Summary: "A change to a stored table takes away something that its readers rely on.",
	Explanation: "It is reported if a published table of another project needs what is taken away, which the catalog or the lock file records. " +
		"With `check --base`, it is also reported if the table promises less than it did at that git revision: a table or column is removed, or a type, null or constraint is weaker. " +
		"Change the readers first, or [accept the change](ci.md#accepting-a-breaking-change) with an ignore comment or with `--allow-breaking`, which `run` takes too.",
	Example: "-- lakepact.lock --\n{\"version\": 1, \"ref\": \"main\", \"readers\": {\"public.prices\": [{\"table\": \"public.report\", \"project\": \"finance\",\n" +
		"  \"needs\": [{\"column\": {\"name\": \"price\", \"type\": {\"kind\": \"Int32\"}}}]}]}}\n" +
		"-- prices.sql --\n-- lakepact: materialization_strategy = REPLACE\nSELECT 9 AS cost\n",
	output: checkPublishedReaders,
})

func checkPublishedReaders(m *Model, o *output) {
	if len(m.Readers) == 0 || !m.Materialized() {
		return
	}
	promised := contract.Contract{AllowExtra: m.View.Facts.Open}
	for _, column := range m.View.Facts.Columns {
		stored, declared := m.View.Contract.Column(column.Name)
		stored.Name, stored.Type, stored.Nullable = column.Name, untyped.ToStored(column.Type), stored.Nullable && declared
		promised.Columns = append(promised.Columns, stored)
	}
	for _, reader := range m.Readers {
		name := m.Project.Settings().short(reader.Table)
		for _, unmet := range ledger.Unmet(reader.Needs, promised) {
			at := m.placeOf(cmp.Or(o.byName[unmet.Column], &facts.Column{}))
			if field := o.schema.Field(unmet.Column); field != nil {
				at = field.Annotation
			}
			m.report(diag.New(BreakingChange, at, "this breaks the published table %q of project %q: %s", name, reader.Project, unmet).
				WithHelp("keep the column until %q no longer reads it, or run with --allow-breaking", name).About(unmet.Column))
		}
	}
}

// Break is a way in which a table promises less than it did at a git revision.
type Break struct {
	// Change is zero if the table is not stored any more. Columns are those that it concerns.
	contract.Change
	Columns []string
	// Name is the table's, and Readers are those affected, as the project writes them.
	Name    string
	Readers []string
	// Table is nil if nothing of it is left, and At is then the finding's place. Made are the columns that its code makes.
	Table *pipeline.Table
	At    diag.Location
	Made  []facts.Column

	Revision, ProjectFile string
}

// CheckBreak gives the finding. It stands on the column if that is still there, and otherwise on the table.
func CheckBreak(b Break) diag.Diagnostic {
	at, made := b.place()
	d := diag.New(BreakingChange, at, "%s%s", b.describe(made), affected(b.Readers))
	d.Model, d.Column = b.Name, b.Column
	const toAccept = "if that is meant, pass --allow-breaking"
	switch {
	case b.ProjectFile == "":
		return d.WithHelp(toAccept)
	case b.Table == nil || b.Table.Model == nil || b.Table.Listing != nil && b.Table.Listing.Seed:
		return d.WithHelp("%s, or write `# lakepact: ignore[%s] %s` in %s", toAccept, BreakingChange, b.Name, b.ProjectFile)
	case strings.HasSuffix(at.File, ".py"):
		return d.WithHelp("%s, or write `# lakepact: ignore[%s]` at the end of this line", toAccept, BreakingChange)
	case at == b.Table.At:
		return d.WithHelp("%s, or write `-- lakepact: ignore[%s]` on a line of its own in this file", toAccept, BreakingChange)
	}
	return d.WithHelp("%s, or write `-- lakepact: ignore[%s]` at the end of this line", toAccept, BreakingChange)
}

func (b Break) place() (diag.Location, facts.Column) {
	if b.Table == nil {
		return b.At, facts.Column{}
	}
	for _, name := range b.Columns {
		if b.Table.Schema != nil && b.Table.Schema.Field(name) != nil {
			return b.Table.Schema.Field(name).Annotation, facts.Column{}
		}
		_, isKept := b.Table.Facts.Column(name)
		if made, isMade := (facts.Table{Columns: b.Made}).Column(name); isMade && isKept {
			return cmp.Or(made.At, b.Table.At), made
		}
	}
	return b.Table.At, facts.Column{}
}

func (b Break) describe(made facts.Column) string {
	subject := strconv.Quote(b.Name)
	if b.Column != "" {
		subject = fmt.Sprintf("column %q of %q", b.Column, b.Name)
	}
	switch b.Kind {
	case contract.ColumnRemoved:
		return fmt.Sprintf("%s is there at %s, and this removes it", subject, b.Revision)
	case contract.TypeChanged:
		return fmt.Sprintf("%s is %s at %s, and this makes it %s", subject, abridged(b.From), b.Revision, abridged(b.To))
	case contract.NullableChanged:
		text := fmt.Sprintf("%s is never null at %s, and this lets it be null", subject, b.Revision)
		if made.Cause.Message != "" && made.Name == b.Column {
			text += ": " + made.Cause.Message
		}
		return text
	case contract.ConstraintChanged:
		if b.To == "" {
			return fmt.Sprintf("%s promises %s at %s, and this drops that", subject, abridged(b.From), b.Revision)
		}
		return fmt.Sprintf("%s promises %s at %s, and this makes that %s", subject, abridged(b.From), b.Revision, abridged(b.To))
	default:
		if b.Table != nil {
			return fmt.Sprintf("%s is stored at %s, and this stops storing it", subject, b.Revision)
		}
		return fmt.Sprintf("%s is stored at %s, and this removes it", subject, b.Revision)
	}
}

// abridged cuts a long Enum or struct short.
func abridged(text string) string {
	const longest = 200
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}

func affected(readers []string) string {
	if len(readers) == 0 {
		return ""
	}
	return "; that affects " + FirstNames(readers, 5)
}

// FirstNames quotes the first few names for a sentence, and counts the rest.
func FirstNames(names []string, most int) string {
	var words []string
	for _, name := range names[:min(len(names), most)] {
		words = append(words, strconv.Quote(name))
	}
	if len(names) > most {
		words = append(words, fmt.Sprintf("%d more", len(names)-most))
	}
	return english.WordSeries(words, "and")
}

// NotCompared is the note on a table of which something is unknown, here or at a git revision.
func NotCompared(table, revision, unknown string, at diag.Location) diag.Diagnostic {
	d := diag.New(diag.Unchecked, at, "%q is not compared in full with %s, since this is not known: %s", table, revision, unknown)
	d.Model = table
	return d.WithHelp("a contract that both sides declare is always compared")
}
