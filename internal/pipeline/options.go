package pipeline

import "github.com/lakepact/lakepact/internal/writemode"

// Option is a setting of a model. The reader of declarations and completion both read Options.
type Option struct {
	Name string
	In   Places
	// Choices are the words that it takes, if it takes one of a few.
	Choices []Choice
	// Doc is empty for an option that completion does not offer.
	Doc string
	// Common options are offered first.
	Common bool
}

// Choice is a word that an option takes. Doc is empty for one that completion does not offer.
type Choice struct{ Word, Doc string }

// Places is a set of the places in which an option can be written.
type Places uint8

const (
	InDirective   Places = 1 << iota
	InModel              // @model(…)
	InExpectation        // @expectation(…)
)

// Options lists them all. The first may be given to a decorator by position.
var Options = []Option{
	{Name: "name", In: InDirective | InModel | InExpectation, Doc: "The table's `name` or `namespace.name`, instead of the function's or the file's."},
	{Name: "kind", In: InDirective, Doc: "What the query is for.", Choices: []Choice{
		{"model", "Makes a table."}, {"expectation", "Checks the tables that it reads."},
	}},
	{Name: "severity", In: InDirective | InExpectation, Doc: "What follows when an expectation fails.", Choices: []Choice{
		{"error", "The run fails."}, {"warn", "The run goes on."},
	}},
	{Name: "doc", In: InDirective, Doc: "What the table holds."},
	{Name: "materialization_strategy", Common: true, In: InDirective | InModel, Doc: "How the output is stored.", Choices: strategies()},
	{Name: "partitioned_by", Common: true, In: InDirective | InModel, Doc: "Columns and transforms, such as `day(pickup)`."},
	{Name: "overwrite_filter", Common: true, In: InDirective | InModel, Doc: "A condition on partition columns that says which rows are replaced."},
	{Name: "delete_when", In: InDirective | InModel, Doc: "For `MERGE`: a condition on the output's rows that says which of them delete their key."},
	{Name: "on_violation", In: InDirective | InModel, Doc: "What follows when a row breaks the contract.", Choices: []Choice{
		{"fail", "The run fails."}, {"quarantine", "The row goes to the table `NAME_quarantine`, and the others are published."},
	}},
	{Name: "max_quarantined", In: InDirective | InModel, Doc: "How many rows one run may set aside: a count, or a percentage. The default is `1%`."},
	{Name: "full_refresh", In: InDirective | InModel, Doc: "Whether `--full-refresh` may drop the table's earlier rows.", Choices: []Choice{
		{"allow", "It rebuilds the table from nothing."}, {"never", "The model runs as it does without that flag."},
	}},
	{Name: "cache_strategy", In: InDirective | InModel, Doc: "Whether the model runs when nothing has changed.", Choices: []Choice{
		{"DEFAULT", "Skips the model when nothing has changed."}, {"NONE", "Runs the model every time."},
	}},
	{Name: "engine", In: InDirective | InModel, Doc: "Where the model runs.", Choices: []Choice{
		{"duckdb", "Runs on this machine."}, {"local", ""}, {"spark", "Runs on a Spark cluster."},
	}},
	{Name: "columns", In: InModel},
	{Name: "output_schema", Common: true, In: InDirective, Doc: "The class that is the output's contract."},
	{Name: "extra", In: InDirective, Doc: "Whether the output may have columns that are not declared.", Choices: []Choice{
		{"allow", "Keeps them."}, {"forbid", "Refuses them."},
	}},
	{Name: "min_rows", In: InDirective, Doc: "The fewest rows that the table may have."},
	{Name: "internet_access", In: InDirective | InModel},
}

func strategies() []Choice {
	choices := []Choice{{string(None), "Passes the rows to its readers, and stores nothing."}}
	for _, traits := range writemode.All {
		choices = append(choices, Choice{traits.Strategy, traits.Doc})
	}
	return choices
}

// OptionNames lists the options of a place.
func OptionNames(place Places) (names []string) {
	for _, option := range Options {
		if option.In&place != 0 {
			names = append(names, option.Name)
		}
	}
	return names
}

// Choices gives the words that an option takes, or nil.
func Choices(name string) []Choice {
	for _, option := range Options {
		if option.Name == name {
			return option.Choices
		}
	}
	return nil
}
