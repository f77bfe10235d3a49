package dbt

import (
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// Ref is what a literal ref(…), source(…) or this asks for.
type Ref struct {
	// Source is set for source(…), and Package and Version may be for ref(…).
	Source, Package, Name, Version string
	This                           bool
}

// Mention is a Ref where it is written.
type Mention struct {
	Ref
	// Tag is the whole tag. NameAt and OwnerAt are the insides of the strings that give its Name, and its Source or Package.
	Tag, NameAt, OwnerAt diag.Span
}

// Argument is a keyword argument of config(…).
type Argument struct {
	// Text is a literal's value, with true and false in lower case, or else the expression without its spaces.
	Text    string
	Literal bool
	Tag     diag.Span
}

// argumentsOf divides the arguments of a tag that is one call of a function.
func argumentsOf(words []word, function string) (arguments [][]word, ok bool) {
	if len(words) < 3 || words[0].text != function || words[1].text != "(" {
		return nil, false
	}
	depth, start := 0, 2
	for i := start; i < len(words); i++ {
		switch text := words[i].text; {
		case text == "(" || text == "[" || text == "{":
			depth++
		case depth > 0 && (text == ")" || text == "]" || text == "}"):
			depth--
		case depth == 0 && (text == "," || text == ")"):
			if i > start {
				arguments = append(arguments, words[start:i])
			}
			start = i + 1
			if text == ")" {
				return arguments, start == len(words)
			}
		}
	}
	return nil, false
}

// literal reads words that are one number, or one string without an escape.
func literal(words []word) (string, diag.Span, bool) {
	if len(words) != 1 {
		return "", diag.Span{}, false
	}
	w := words[0]
	if w.kind == stringWord && !strings.Contains(w.text, `\`) {
		return w.text[1 : len(w.text)-1], diag.Span{Start: w.Start + 1, End: w.End - 1}, true
	}
	return w.text, w.Span, w.kind == numberWord
}

func isKeyword(argument []word) bool { return len(argument) > 2 && argument[1].text == "=" }

// mentionOf returns nil unless a tag is a literal ref, source or this.
func mentionOf(t token) *Mention {
	m := &Mention{Tag: t.Span}
	if len(t.words) == 1 && t.words[0].text == "this" {
		m.This, m.NameAt = true, t.words[0].Span
		return m
	}
	owner := &m.Package
	arguments, ok := argumentsOf(t.words, "ref")
	if !ok {
		owner = &m.Source
		arguments, _ = argumentsOf(t.words, "source")
	} else if last := len(arguments) - 1; last > 0 && isKeyword(arguments[last]) && (arguments[last][0].text == "v" || arguments[last][0].text == "version") {
		if m.Version, _, ok = literal(arguments[last][2:]); !ok {
			return nil
		}
		arguments = arguments[:last]
	}
	if len(arguments) == 2 {
		if *owner, m.OwnerAt, ok = literal(arguments[0]); *owner == "" {
			return nil
		}
		arguments = arguments[1:]
	}
	if !ok || len(arguments) != 1 {
		return nil
	}
	if m.Name, m.NameAt, ok = literal(arguments[0]); !ok {
		return nil
	}
	return m
}

// addConfig notes the arguments of config(…), given by keyword or as one dictionary.
func addConfig(config map[string]Argument, arguments [][]word, tag diag.Span) {
	for _, argument := range arguments {
		switch last := len(argument) - 1; {
		case isKeyword(argument):
			config[argument[0].text] = argumentOf(argument[2:], tag)
		case argument[0].text == "{" && argument[last].text == "}":
			call := append(append([]word{{text: "dict"}, {text: "("}}, argument[1:last]...), word{text: ")"})
			entries, _ := argumentsOf(call, "dict")
			for _, entry := range entries {
				if key, _, ok := literal(entry[:1]); ok && len(entry) > 2 {
					config[key] = argumentOf(entry[2:], tag)
				}
			}
		}
	}
}

func argumentOf(words []word, tag diag.Span) Argument {
	if text, _, ok := literal(words); ok {
		return Argument{text, true, tag}
	}
	text := strings.ReplaceAll(joined(words), " ", "")
	if lower := strings.ToLower(text); lower == "true" || lower == "false" {
		return Argument{lower, true, tag}
	}
	return Argument{text, false, tag}
}

// joined writes words so that tags which differ only in space or in their quotes are equal.
func joined(words []word) string {
	var b strings.Builder
	for _, w := range words {
		if text, _, ok := literal([]word{w}); ok && w.kind == stringWord && !strings.ContainsAny(text, `'"`) {
			w.text = "'" + text + "'"
		}
		b.WriteString(w.text)
		b.WriteByte(' ')
	}
	return strings.ReplaceAll(b.String(), "\r\n", "\n")
}
