package dbt

import (
	"encoding/csv"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lakepact/lakepact/internal/diag"
)

// SeedRows is a seed's file.
type SeedRows struct {
	Columns []SeedColumn
	// HasBlankLine means that it has a line which some adapters skip, and others load as nulls.
	HasBlankLine bool
}

// SeedColumn is a column of a seed.
type SeedColumn struct {
	Name string
	// At is its name in the header.
	At   diag.Span
	Kind SeedKind
	// Cells has one for each row. An empty one is null.
	Cells []string
	// HasNullWord means that a cell is only spaces or spells null, which not every adapter loads as a null.
	HasNullWord bool
}

// SeedKind is what dbt takes a column's cells for.
type SeedKind uint8

// The kinds, in the order in which dbt tries them.
const (
	WholeNumbers SeedKind = iota
	Numbers
	Dates
	Timestamps
	ISOTimestamps
	Booleans
	Texts
)

// ParseSeed reads a seed. The error is a *csv.ParseError, or io.EOF for an empty file.
func ParseSeed(text string, delimiter rune) (*SeedRows, error) {
	body := strings.TrimPrefix(text, diag.BOM)
	reader := csv.NewReader(strings.NewReader(body))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = delimiter, true, -1
	header, err := reader.Read()
	if err != nil {
		return nil, err
	}
	seed := &SeedRows{HasBlankLine: strings.Contains(body, "\n\n") || strings.Contains(body, "\n\r\n")}
	lines := diag.NewLines(text[:len(text)-len(body)+int(reader.InputOffset())])
	for i, name := range header {
		line, column := reader.FieldPos(i)
		start := lines.Offset(line-1, column-1, diag.Bytes)
		seed.Columns = append(seed.Columns, SeedColumn{Name: name, At: diag.Span{Start: start, End: min(start+len(name), len(text))}})
	}
	rows, err := reader.ReadAll()
	for i := range seed.Columns {
		column := &seed.Columns[i]
		column.Cells = make([]string, len(rows))
		for k, row := range rows {
			if i < len(row) {
				column.Cells[k] = row[i]
			}
		}
		column.guess()
	}
	return seed, err
}

func (c *SeedColumn) guess() {
	var values []string
	for _, cell := range c.Cells {
		if value := strings.TrimSpace(cell); value != "" && !strings.EqualFold(value, "null") {
			values = append(values, value)
		} else if cell != "" {
			c.HasNullWord = true
		}
	}
	for c.Kind < Texts && slices.ContainsFunc(values, func(value string) bool { return !c.Kind.reads(value) }) {
		c.Kind++
	}
}

var (
	seedNumber    = regexp.MustCompile(`^[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?|((?i)s?nan\d*|inf|infinity))$`)
	seedTimestamp = regexp.MustCompile(`^\d{4}-?\d\d-?\d\dT\d\d(:?\d\d(:?\d\d)?)?([.,]\d+)?(Z|[-+]\d\d(:?\d\d)?)?$`)
	groupMarks    = strings.NewReplacer(",", "", "_", "")
)

// currencySigns are those that dbt drops from both ends of a number.
const currencySigns = "؋$ƒ៛¥₡₱£€¢﷼₪₩₭₮₦฿₤₫"

func (k SeedKind) reads(value string) bool {
	hasLayout := func(layout string) bool { _, err := time.Parse(layout, value); return err == nil }
	switch k {
	case WholeNumbers, Numbers:
		digits := groupMarks.Replace(strings.Trim(strings.TrimPrefix(strings.Trim(value, "%"), "-"), currencySigns))
		digits = strings.TrimSpace(digits)
		if !seedNumber.MatchString(digits) {
			return false
		}
		if k == Numbers || !strings.ContainsAny(digits, ".eE") {
			return true
		}
		number, _ := new(big.Rat).SetString(digits)
		return number.IsInt()
	case Dates:
		return hasLayout("2006-1-2")
	case Timestamps:
		return hasLayout("2006-1-2 15:4:5") && !strings.ContainsAny(value, ".,")
	case ISOTimestamps:
		return seedTimestamp.MatchString(value)
	case Booleans:
		return strings.EqualFold(value, "true") || strings.EqualFold(value, "false")
	case Texts:
	}
	return true
}
