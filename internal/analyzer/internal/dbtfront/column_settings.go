package dbtfront

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/sql"
)

// columnSetting is a column that a setting such as unique_key names.
type columnSetting struct {
	Key, Column string
	At          diag.Location
}

var (
	// notColumns are the plain words that have a value in any query.
	notColumns  = regexp.MustCompile(`(?i)^(current_\w+|localtime(stamp)?|(session_)?user|rowid)$`)
	listOfWords = regexp.MustCompile(`^\[('\w+',)*'\w+',?\]$`)
)

// columnSettings lists the columns that the settings in a node's own file name, and that dbt is sure to read.
func (d *declarer) columnSettings(c *code) (named []columnSetting) {
	for _, key := range d.keysNamingColumns(c) {
		for _, setting := range ownSetting(c, key) {
			folded := sql.Fold(setting.Column)
			isName := folded != "" && d.file.Dialect.Spell(folded) == folded && !notColumns.MatchString(folded)
			if isName && (key != "check_cols" || folded != "all") {
				named = append(named, setting)
			}
		}
	}
	return named
}

func (d *declarer) keysNamingColumns(c *code) []string {
	if c.node.Resource == dbt.Snapshot {
		switch strategy := ownSetting(c, "strategy"); {
		case len(strategy) != 1:
		case strategy[0].Column == "timestamp":
			return []string{"unique_key", "updated_at"}
		case strategy[0].Column == "check":
			return []string{"unique_key", "updated_at", "check_cols"}
		}
	} else if c.config["unique_key"].Text != "" && d.materialized(c.node) == "incremental" && d.matchesByKey(c) {
		return []string{"unique_key"}
	}
	return nil
}

// matchesByKey reports whether an incremental model's strategy reads its unique_key. Spark's default one only appends.
func (d *declarer) matchesByKey(c *code) bool {
	strategy := c.config["incremental_strategy"].Text
	if strategy == "" {
		strategy = d.setting(c.node, "incremental_strategy").String()
	}
	reads := strategy == "merge" || strategy == "delete+insert" || strategy == "" && d.file.Dialect != sql.Spark
	return reads && !d.hasOwnStatements()
}

// ownSetting gives the text, or each text in the list, that a node's own file has for a key.
func ownSetting(c *code, key string) (values []columnSetting) {
	if c.node.Relation != "" {
		written := c.node.entry().Get("config", key)
		if written.IsScalar() {
			return []columnSetting{{key, plain(written), written.At}}
		}
		for _, item := range written.List() {
			values = append(values, columnSetting{key, plain(item), item.At})
		}
		return values
	}
	own := c.config[key]
	at := own.Tag.In(c.node.At.File)
	if own.Literal {
		return []columnSetting{{key, own.Text, at}}
	}
	if listOfWords.MatchString(own.Text) {
		for item := range strings.SplitSeq(strings.Trim(own.Text, "[],"), ",") {
			values = append(values, columnSetting{key, strings.Trim(item, "'"), at})
		}
	}
	return values
}

// checkColumnSettings reports each of those columns that the node's query lacks.
func checkColumnSettings(c *code, body *facts.Inference) {
	if len(c.settings) == 0 || body.Output.Open || len(body.Problems) > 0 {
		return
	}
	names := body.Output.Names()
	for _, setting := range c.settings {
		name := setting.Column
		if !slices.ContainsFunc(names, func(other string) bool { return ident.Same(other, name) }) {
			body.Problems = append(body.Problems, diag.New(diag.UnknownColumn, setting.At, "the %s's query has no column %q, which its %s names", c.node.Resource, name, setting.Key).
				WithHelp("select it, or name another").Suggest(name, names, nil).About(name))
		}
	}
}
