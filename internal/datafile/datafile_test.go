package datafile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/lakepact/lakepact/contract"
)

// load saves name and content pairs, and gives their table as "name Type, … | value, … | …", or the error.
func load(t testing.TB, declared []contract.Column, settings string, files ...string) (table string, notes []string) {
	t.Helper()
	t.Chdir(t.TempDir())
	var opts Options
	for setting := range strings.FieldsSeq(settings) {
		key, value, _ := strings.Cut(setting, "=")
		if err := opts.Set(key, value); err != nil {
			t.Fatal(err)
		}
	}
	var names []string
	for file := range slices.Chunk(files, 2) {
		names = append(names, file[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(file[0]), 0o700), os.WriteFile(file[0], []byte(file[1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return render(t, names, declared, opts)
}

// render also checks that Profile agrees with the rows.
func render(t testing.TB, patterns []string, declared []contract.Column, opts Options) (string, []string) {
	t.Helper()
	r, err := Open(t.Context(), patterns, declared, opts)
	if err != nil {
		return err.Error(), nil
	}
	defer r.Release()
	var heads, lines []string
	for _, column := range storedColumns(r.Schema()) {
		heads = append(heads, column.Name+" "+column.Type.String())
	}
	nulls := make([]int64, len(heads))
	for r.Next() {
		for row := range int(r.RecordBatch().NumRows()) {
			lines = append(lines, renderRow(r.RecordBatch(), row, nulls))
		}
	}
	if r.Err() != nil {
		return r.Err().Error(), nil
	}
	summary, err := Profile(t.Context(), patterns, declared, opts)
	if err != nil || summary.Rows != int64(len(lines)) || !slices.Equal(summary.Nulls, nulls) {
		t.Errorf("Profile gives %d rows, nulls %v, %v; reading gives %d rows, nulls %v", summary.Rows, summary.Nulls, err, len(lines), nulls)
	}
	return strings.Join(slices.Insert(lines, 0, strings.Join(heads, ", ")), " | "), r.Notes()
}

func renderRow(batch arrow.RecordBatch, row int, nulls []int64) string {
	var cells []string
	for i, column := range batch.Columns() {
		cells = append(cells, column.ValueStr(row))
		if cells[i] == array.NullValueStr {
			nulls[i]++
		}
	}
	return strings.Join(cells, ", ")
}

func encoded(e encoding.Encoding, text string) string {
	text, err := e.NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return text
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

const (
	cleanCSV   = "zip,name,score,joined\n00118,Åsa,1234.5,2026-01-31\n10001,Zoë,,2026-02-01\n"
	cleanTable = "zip String, name String, score Float64, joined Date32 | 00118, Åsa, 1234.5, 2026-01-31 | 10001, Zoë, (null), 2026-02-01"
)

func changed(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanCSV) }

var savedForms = map[string]struct{ content, note string }{
	"clean":              {cleanCSV, "CSV"},
	"BOM and CRLF":       {"\ufeff" + changed("\n", "\r\n"), "CSV"},
	"CR":                 {changed("\n", "\r"), "CSV"},
	"no last newline":    {strings.TrimSpace(cleanCSV), "CSV"},
	"tabs":               {changed(",", "\t"), "separated by tabs"},
	"pipes":              {changed(",", " | "), `separated by "|"`},
	"sep line":           {"sep=;\n" + changed(",", ";"), `separated by ";"`},
	"German":             {changed(",", ";", "1234.5", "1.234,5", "2026-01-31", "31.01.2026", "2026-02-01", "01.02.2026"), "day first, decimal comma"},
	"American":           {changed("1234.5", `"1,234.5"`, "2026-01-31", "1/31/26", "2026-02-01", "2/1/26"), "month first, thousands separators"},
	"month names":        {changed("2026-01-31", "31-Jan-2026", "2026-02-01", `"February 1, 2026"`), "CSV"},
	"Windows-1252":       {encoded(charmap.Windows1252, cleanCSV), "windows-1252"},
	"UTF-16":             {encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), changed(",", "\t", "\n", "\r\n")), "utf-16le"},
	"UTF-32":             {encoded(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), cleanCSV), "utf-32le"},
	"UTF-32, big-endian": {encoded(utf32.UTF32(utf32.BigEndian, utf32.UseBOM), cleanCSV), "utf-32be"},
	"UTF-16, no BOM":     {encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), cleanCSV), "utf-16be"},
	"gzip":               {gzipped(cleanCSV), "gzip"},
	"padded title":       {"Members,,,\n,,,\n" + cleanCSV + ",,,\n", "2 lines above the table skipped"},
	"bare title":         {"Members, by date\nExported today\n\n" + cleanCSV, "3 lines above the table skipped"},
	"empty rows":         {changed("31\n", "31\n\n,,,\n"), "2 empty rows skipped"},
	"footnote":           {cleanCSV + "\nSource: the register\n", "1 footer row skipped"},
	"spaced header":      {changed("zip,name", " zip , name "), "CSV"},
	"last separator":     {changed("\n", ",\n"), "CSV"},
	"empty margin":       {"," + changed("\n0", "\n,0", "\n1", "\n,1"), "CSV"},
	"all quoted":         {`"` + strings.TrimSuffix(changed(",", `","`, "\n", "\"\n\""), `"`), "CSV"},
	"guarded zeros":      {changed("00118", `="00118"`), "CSV"},
	"NA":                 {changed(",,", ",NA,"), `"NA" as null`},
	"repeated header":    {changed("31\n", "31\nzip,name,score,joined\n"), "1 repeated header skipped"},
}

func TestSavedFormsReadAlike(t *testing.T) {
	for name, form := range savedForms {
		t.Run(name, func(t *testing.T) {
			got, notes := load(t, nil, "", "Members (1).CSV", form.content)
			if got != cleanTable || !strings.Contains(notes[0], form.note) {
				t.Errorf("got %s\nnotes %q, want %q", got, notes, form.note)
			}
		})
	}
}

type readCase struct{ settings, content, want string }

func runCases(t *testing.T, name string, declared []contract.Column, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		got, _ := load(t, declared, c.settings, name, c.content)
		if got != c.want && (!strings.HasPrefix(got, "cannot read "+name) || !strings.Contains(got, c.want)) {
			t.Errorf("%.200q\n got %.300s\nwant %s", c.content, got, c.want)
		}
	}
}

func TestCSVTypes(t *testing.T) {
	runCases(t, "a.csv", nil, []readCase{
		{"", "id,n\n12345678901234567890,9007199254740993\n", "id String, n Int64 | 12345678901234567890, 9007199254740993"},
		{"", "n,x\n9007199254740993,a\n0.5,b\n", "n String, x String | 9007199254740993, a | 0.5, b"},
		{"", "country,n\nNA,NA\nNO,1\n", "country String, n Int64 | NA, (null) | NO, 1"},
		{"missing=NA missing=-", "country,n\nNA,-\nNO,1\n", "country String, n Int64 | (null), (null) | NO, 1"},
		{"", "ok,at\nTRUE,09:30:00\nfalse,\n", "ok Bool, at Time | true, 09:30:00.000000 | false, (null)"},
		{"", "a,b\n2026-01-31T12:00:00+01:00,2026-01-31 1:05 PM\n", "a TimestampMicroUTC, b TimestampMicro | 2026-01-31T11:00:00Z, 2026-01-31T13:05:00"},
		{"", "version,phone\n1.2.10,+4712345678\n", "version String, phone String | 1.2.10, +4712345678"},
		{"", "a,b\n", "a String, b String"},
		{"", "a\n1\n\"\"\n2\n", "a Int64 | 1 | (null) | 2"},
		{"", "price\n1,5\n2,25\n", "price Float64 | 1.5 | 2.25"},
		{"", ",a,a\n0,x,y\n", "column1 Int64, a String, a_2 String | 0, x, y"},
		{"", "a,b\r\n\"x\r\n\"\"y\"\"\",5\" nail\r\n", "a String, b String | x\r\n\"y\", 5\" nail"},
		{"", "a,b\n01/02/2026,13/02/2026\n", "a Date32, b Date32 | 2026-02-01, 2026-02-13"},
		{"date_order=mdy", "a,b\n01/02/2026,x\n", "a Date32, b String | 2026-01-02, x"},
		{"decimal=comma", "a;b\n1.234;x\n", "a Int64, b String | 1234, x"},
		{"header=no", "1,2\n3,4\n", "column1 Int64, column2 Int64 | 1, 2 | 3, 4"},
		{"skip_footer=1", "a,b\n1,2\nTotal,2\n", "a Int64, b Int64 | 1, 2"},
		{"encoding=windows-1251", encoded(charmap.Windows1251, "a,b\nМосква,1\n"), "a String, b Int64 | Москва, 1"},
	})
}

func TestCSVRefusals(t *testing.T) {
	runCases(t, "a.csv", nil, []readCase{
		{"", "id,joined\n1,01/02/2026\n", `line 2: "01/02/2026" in column "joined" may have the day or the month first; say which with --date-order`},
		{"", "a;b\n1.234;x\n", `line 2: "1.234" in column "a" may have decimals or thousands; name the decimal mark with --decimal`},
		{"", "a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3: the row has 2 fields, but the table has 3 columns"},
		{"", "a,b,c\n1,2,3\n4,Doe, Jo,\n6,7,8\n", "line 3: the row has 4 fields"},
		{"", "a,b,c\n1,2,3\n6,7,8\n9", "line 4: the row has 1 field"},
		{"", "a,b\n1,2\n3,\"open\n4,5\n", "line 3: a quote opens here and never closes"},
		{"", "a,b\n1,2\nTotal,2\n", "line 3: this looks like a total"},
		{"", "1,2.5\n3,4.5\n", "line 1: the first row looks like data"},
		{"", encoded(charmap.Windows1251, "a,b\nМосква,1\n"), "line 2: this is neither UTF-8"},
		{"", "", "the file is empty"},
		{"", "PK\x03\x04", "spreadsheet"},
		{"", gzipped(cleanCSV)[:40], "cut short"},
		{"", strings.Repeat("a,", maxColumns) + "\n", "limit of 20000 columns"},
	})
}

func TestTypeIsDecidedOnEveryRow(t *testing.T) {
	got, notes := load(t, nil, "", "a.csv", "a,b\n"+strings.Repeat("1,1\n", batchRows+5)+"1.5,x\n")
	if !strings.HasPrefix(got, "a Float64, b String | 1, 1") || !strings.HasSuffix(got, "1.5, x") {
		t.Errorf("got %.60s", got)
	}
	if want := fmt.Sprintf(`"x" on line %d`, batchRows+7); !strings.Contains(notes[1], want) {
		t.Errorf("notes %q lack %s", notes, want)
	}
}

func column(name string, t contract.Type) contract.Column {
	return contract.Column{Name: name, Type: t}
}

func TestCSVIsDecodedAsDeclared(t *testing.T) {
	declared := []contract.Column{
		column("s", contract.Of(contract.String)), column("n", contract.Of(contract.Int32)), column("d", contract.DecimalOf(22, 2)),
		column("day", contract.Of(contract.Date32)), column("tags", contract.ListOf(column("", contract.Of(contract.Int64)))),
	}
	runCases(t, "a.csv", declared, []readCase{
		{"", "s,n,day,more\n1.50,3.0,20260131,7\n", "s String, n Int32, day Date32, more Int64 | 1.50, 3, 2026-01-31, 7"},
		{"", "s;d\n01/02/2026;-12345678901234567890,12\n", "s String, d Decimal(22,2) | 01/02/2026, -12345678901234567890.12"},
		{"", "s,tags\nx,\"[1, 2]\"\n", "s String, tags List(Int64) | x, [1,2]"},
		{"header=no", "1,2\n", "s String, n Int32 | 1, 2"},
		{"", "s,n\nx,1\ny,3000000000\n", `line 3: "3000000000" in column "n" is not of the declared type`},
		{"", "s,d\nx,0.125\n", `line 2: "0.125" in column "d"`},
	})
}

func TestSeveralFiles(t *testing.T) {
	got, _ := load(t, nil, "", "a.csv", "n,day\n1,01/02/2026\n", "b.csv", "day;n\n13/02/2026;2,5\n")
	if want := "n Float64, day Date32 | 1, 2026-02-01 | 2.5, 2026-02-13"; got != want {
		t.Errorf("got %s", got)
	}
	if globbed, _ := render(t, []string{"*.csv"}, nil, Options{}); globbed != got {
		t.Errorf("the glob gives %s", globbed)
	}
	got, _ = load(t, nil, "", "a.csv", "n,m\n1,2\n", "b.csv", "n,k\n1,2\n")
	if !strings.Contains(got, `b.csv: it has a column "k" that a.csv lacks`) {
		t.Errorf("got %s", got)
	}
}

func TestJSON(t *testing.T) {
	runCases(t, "a.jsonl", nil, []readCase{
		{"", "\ufeff{\"b\":1,\"a\":\"007\"}\r\n\r\n{\"b\":1.5,\"c\":[{\"x\":true}]}",
			`b Float64, a String, c List(Struct(x Bool)) | 1, 007, (null) | 1.5, (null), [{"x":true}]`},
		{"", "[\n {\"day\": \"2026-01-31\",\n \"id\": 12345678901234567890}\n]", "day Date32, id Decimal(38,0) | 2026-01-31, 12345678901234567890"},
		{"", "{\"a\":1}\n{\"a\":\"x\"}\n", `line 2: "a" is a string here, but a number on line 1`},
		{"", "{\"a\":1}\n{\"a\":2\n{\"a\":3}\n", "line 2: the row that starts here is not valid JSON"},
		{"", "{\"a\":1}\n{\"a\":", "line 2: the file ends inside the row"},
		{"", `{"a": NaN, "b": [-Infinity, 1], "c": "\" NaN"}`, `a Float64, b List(Float64), c String | NaN, ["-Inf",1], " NaN`},
		{"", "{\"a\":1}\n7\n", "line 2: a row must be an object"},
		{"", `{"a":` + strings.Repeat("[", 100), "limit of 64"},
	})
	prices := contract.MapOf(column("", contract.Of(contract.Int64)), column("", contract.DecimalOf(4, 2)))
	runCases(t, "a.jsonl", []contract.Column{column("prices", prices)}, []readCase{
		{"", `{"prices":{"1":"2.50"}}`, `prices Map(Int64,Decimal(4,2)) | [{"key":1,"value":"2.5"}]`},
		{"", `{"prices":{"x":1}}`, `line 1: "{\"x\": 1}" in column "prices"`},
	})
}

func TestWesternTextHasNoUndefinedByteAndNoLongRunOfAccents(t *testing.T) {
	for b := 0x80; b <= 0xff; b++ {
		if got, want := looksWestern([]byte{'a', byte(b)}), !slices.Contains([]int{0x81, 0x8d, 0x8f, 0x90, 0x9d}, b); got != want {
			t.Errorf("the byte %#x looks Western: %t, want %t", b, got, want)
		}
	}
	if !looksWestern([]byte("\xe9\xe9\xe9\xe9\xa0\xe9")) || looksWestern([]byte("\xe9\xe9\xe9\xe9\xe9")) {
		t.Error("four accents in a row are Western, and five are not")
	}
}
