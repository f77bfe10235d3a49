package main

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/app"
)

// junitSuite is a file's tests, or the whole report.
type junitSuite struct {
	XMLName  xml.Name
	Name     string        `xml:"name,attr"`
	Tests    int           `xml:"tests,attr"`
	Failures int           `xml:"failures,attr"`
	Errors   int           `xml:"errors,attr"`
	Time     seconds       `xml:"time,attr"`
	Suites   []*junitSuite `xml:"testsuite"`
	Cases    []junitCase   `xml:"testcase"`
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	File    string      `xml:"file,attr"`
	Line    int         `xml:"line,attr"`
	Time    seconds     `xml:"time,attr"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
	Output  string      `xml:"system-out,omitempty"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type seconds float64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", s), nil }

// notInXML are the characters that XML cannot hold even as references, and the other controls but for tabs and line ends.
var notInXML = regexp.MustCompile(`[^\P{Cc}\t\n\r]|[\x{FFFE}\x{FFFF}]`)

// forXML spells those as \x1b, so that two names stay distinct.
func forXML(text string) string {
	return notInXML.ReplaceAllStringFunc(text, func(character string) string { return strings.Trim(strconv.QuoteToASCII(character), `"`) })
}

func (s *junitSuite) count(c junitCase) {
	s.Tests, s.Time = s.Tests+1, s.Time+c.Time
	if c.Failure != nil {
		s.Failures++
	}
	if c.Error != nil {
		s.Errors++
	}
}

func writeJUnit(w io.Writer, result *app.TestResult) {
	report := &junitSuite{XMLName: xml.Name{Local: "testsuites"}, Name: "lakepact"}
	for i, test := range result.Tests {
		c := junitCase{
			Name: forXML(test.Name), Class: forXML(cmp.Or(test.Model, test.File)), File: forXML(test.File), Line: test.Line,
			Time: seconds(test.Seconds), Output: forXML(test.Log),
		}
		summary, _, _ := strings.Cut(test.Message, "\n")
		switch fault := (&junitFault{forXML(summary), forXML(explainTest(test))}); test.Status {
		case app.TestPassed:
		case app.TestFailed:
			c.Failure = fault
		case app.TestError:
			c.Error = fault
		}
		if i == 0 || test.File != result.Tests[i-1].File {
			report.Suites = append(report.Suites, &junitSuite{XMLName: xml.Name{Local: "testsuite"}, Name: c.File})
		}
		suite := report.Suites[len(report.Suites)-1]
		suite.Cases = append(suite.Cases, c)
		suite.count(c)
		report.count(c)
	}
	text, _ := xml.MarshalIndent(report, "", "  ") // It is plain data.
	fmt.Fprintf(w, "%s%s\n", xml.Header, text)
}
