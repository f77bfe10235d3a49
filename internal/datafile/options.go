package datafile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/htmlindex"
)

// Options state what cannot be detected from a file. The zero value detects everything.
type Options struct {
	format     format
	delimiter  byte
	encoding   string
	decimal    byte
	dateOrder  dateOrder
	header     string
	skipRows   *int
	skipFooter *int
	missing    []string
	quote      byte
	escape     byte
	comment    string
	keepsEmpty bool
	emptyText  bool

	// Buckets reads s3:// URLs, which are refused without it.
	Buckets Buckets
	// Listed, if it is set, is read in place of what the patterns match.
	Listed *Listing
	// Root is where the files are named from. Its own key=value folders give no column.
	Root string
	// Stored names the columns that the rows' table has although no contract declares them.
	Stored []string
	// Optional names columns that are null in the rows if no file has them, unless the files have one that is not in Known.
	// That could be the same column under another name.
	Optional, Known []string
	// Floats names the columns that the rows' table has as floats. Their long fractions are rounded, not kept as text.
	Floats []string
	// RoundsFractions does the same for every column, so that a new value cannot change the type that models read.
	RoundsFractions bool
	// NoRows makes a Reader give the schema and no batch.
	NoRows bool
}

// A Setting is one option, under the key it has in a project file.
type Setting struct {
	Key, Usage string

	set func(*Options, string) error
}

// Settings lists every option.
var Settings = []Setting{
	{"file_format", "the files' `format`: csv, jsonl, parquet or arrow", func(o *Options, v string) error {
		return choose(&o.format, v, map[string]format{
			"csv": formatCSV, "jsonl": formatJSON, "parquet": formatParquet, "arrow": formatArrow})
	}},
	{"delimiter", "the `character` between CSV fields, or \"tab\"", setDelimiter},
	{"quote", "the `character` around CSV fields, or \"none\"", func(o *Options, v string) error {
		return setMark(&o.quote, v)
	}},
	{"escape", "the `character` that makes a quote or a separator part of a CSV value, such as \\", func(o *Options, v string) error {
		return setMark(&o.escape, v)
	}},
	{"comment", "the `text` that starts a line of comment in a CSV file, such as #", setComment},
	{"encoding", "the text `encoding`, such as utf-8, windows-1251 or shift_jis", setEncoding},
	{"decimal", "the decimal `mark`: point or comma", func(o *Options, v string) error {
		return choose(&o.decimal, v, map[string]byte{"point": '.', ".": '.', "comma": ',', ",": ','})
	}},
	{"date_order", "the `order` of dates such as 01/02/2026: dmy, mdy or ymd", func(o *Options, v string) error {
		return choose(&o.dateOrder, v, map[string]dateOrder{"dmy": dayFirst, "mdy": monthFirst, "ymd": yearFirst})
	}},
	{"header", "whether a CSV file's first row names the columns: `yes|no`", func(o *Options, v string) error {
		return choose(&o.header, v, map[string]string{"yes": "yes", "true": "yes", "no": "no", "false": "no"})
	}},
	{"skip_rows", "the `number` of lines above a CSV file's header", func(o *Options, v string) error {
		return setCount(&o.skipRows, v)
	}},
	{"skip_footer", "the `number` of rows below a CSV file's data, such as a total", func(o *Options, v string) error {
		return setCount(&o.skipFooter, v)
	}},
	{"empty_rows", "what becomes of a CSV row that has only empty fields: `skip|keep`", func(o *Options, v string) error {
		return choose(&o.keepsEmpty, v, map[string]bool{"skip": false, "keep": true})
	}},
	{"empty_text", "whether a CSV field written \"\" is missing or is kept as empty text: `missing|keep`", func(o *Options, v string) error {
		return choose(&o.emptyText, v, map[string]bool{"missing": false, "keep": true})
	}},
	{"missing", "a `text` that means null in every CSV column (repeatable)", func(o *Options, v string) error {
		o.missing = append(slices.Clip(o.missing), v)
		return nil
	}},
}

// Set gives the option with this key a value. Setting "missing" again adds to it.
func (o *Options) Set(key, value string) error {
	var keys []string
	for _, s := range Settings {
		if s.Key != key {
			keys = append(keys, s.Key)
			continue
		}
		if err := s.set(o, value); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		return nil
	}
	return fmt.Errorf("unknown file option %q; the options are %s", key, strings.Join(keys, ", "))
}

// AddFlags declares a flag for every option.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	for _, s := range Settings {
		flags.Func(flagOf(s.Key), s.Usage, func(v string) error { return s.set(o, v) })
	}
}

func flagOf(key string) string { return strings.ReplaceAll(key, "_", "-") }

// advice spells a setting both ways, since a message cannot know where its reader sets options.
func advice(key, value string) string {
	if value == "'" {
		value = `"'"`
	} else if strings.ContainsAny(value, `#\`) {
		value = "'" + value + "'"
	}
	return fmt.Sprintf("--%s %s (%s: %s in a files: entry)", flagOf(key), value, key, value)
}

func choose[T any](into *T, value string, choices map[string]T) error {
	choice, ok := choices[strings.ToLower(value)]
	if !ok {
		return fmt.Errorf(`%q is not one of "%s"`, value, strings.Join(slices.Sorted(maps.Keys(choices)), `", "`))
	}
	*into = choice
	return nil
}

func setCount(into **int, value string) error {
	n, err := strconv.Atoi(value)
	if err != nil || n < 0 || n > maxSkipped {
		return fmt.Errorf("%q is not a number from 0 to %d", value, maxSkipped)
	}
	*into = &n
	return nil
}

func setDelimiter(o *Options, value string) error {
	if value == "tab" || value == `\t` {
		value = "\t"
	}
	if len(value) != 1 || value[0] >= 0x80 || strings.ContainsAny(value, "\"\r\n\x00") {
		return fmt.Errorf(`%q is not "tab" or one ASCII character other than a quote`, value)
	}
	o.delimiter = value[0]
	return nil
}

func setMark(into *byte, value string) error {
	switch {
	case value == "", strings.EqualFold(value, "none"):
		*into = noMark
	case len(value) == 1 && value[0] > ' ' && value[0] < 0x7f:
		*into = value[0]
	default:
		return fmt.Errorf(`%q is not "none" or one visible ASCII character`, value)
	}
	return nil
}

func setComment(o *Options, value string) error {
	if value == "" || strings.ContainsAny(value, " \t\r\n") {
		return fmt.Errorf(`%q is not a text without spaces, such as "#"`, value)
	}
	o.comment = value
	return nil
}

func setEncoding(o *Options, value string) error {
	label := strings.ToLower(value)
	if alias, ok := encodingAliases[label]; ok {
		label = alias
	}
	enc, err := htmlindex.Get(label)
	if err == nil {
		o.encoding, err = htmlindex.Name(enc)
	}
	if err != nil {
		return fmt.Errorf("%q is not a known encoding; try utf-8, utf-16le, windows-1252, shift_jis or gbk", value)
	}
	return nil
}

// encodingAliases are the names that Python users know and the WHATWG list lacks.
var encodingAliases = map[string]string{
	"latin-1": "latin1", "utf-8-sig": "utf-8", "cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5",
}
