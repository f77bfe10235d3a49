package parsers

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lakepact/lakepact/contract"
)

// Parameter is an entry of "parameters:".
type Parameter struct {
	Name Text
	// Type is str, int, float, bool, date, timestamp or secret.
	Type string
	// Default is a value of the type. Numbers are in base ten, and booleans true or false.
	Default     string
	HasDefault  bool
	Description string
}

var (
	parameterKeys  = []string{"type", "default", "description"}
	parameterTypes = []string{"str", "int", "float", "bool", "date", "timestamp", "secret"}
	examples       = map[string]string{
		"int": "12", "float": "1.5", "bool": "true", "date": "2026-01-31", "timestamp": "2026-01-31 12:00:00",
	}
)

// Parameter returns the parameter with this name, or nil.
func (p *Project) Parameter(name string) *Parameter {
	for i := range p.Parameters {
		if p.Parameters[i].Name.Value == name {
			return &p.Parameters[i]
		}
	}
	return nil
}

func (p *Project) setParameters(d *document, e entry) {
	for _, parameter := range d.entries(e.value, "parameters") {
		p.Parameters = append(p.Parameters, p.parameter(d, parameter))
	}
}

func (p *Project) parameter(d *document, e entry) Parameter {
	fields := []entry{{Text{Value: "default"}, e.value}}
	if e.value.Kind == yaml.MappingNode {
		fields = d.entries(e.value, e.key.Value)
	}
	parameter := Parameter{Name: e.key}
	var written, given Text
	implied, sealed := "str", false
	for _, field := range fields {
		switch key := field.key.Value; {
		case key == "type":
			written, _ = d.scalar(field)
		case key == "default":
			given, parameter.HasDefault = d.scalar(field)
			implied = p.impliedType(field.value)
		case key == "description":
			parameter.Description = d.word(field)
		case p.Bauplan:
			sealed = sealed || key == "key"
		default:
			d.unknown("key", field.key, parameterKeys)
		}
	}
	switch {
	case p.Bauplan && (written.Value == "vault" || written.Value == "secret" && sealed):
		// The default is an address or a ciphertext that only Bauplan's service can open.
		parameter.Type, parameter.HasDefault = "secret", false
	case slices.Contains(parameterTypes, written.Value):
		parameter.Type = written.Value
	default:
		parameter.Type = implied
		if written.Value != "" {
			d.unknown("parameter type", written, parameterTypes)
		}
	}
	if parameter.HasDefault {
		parameter.Default, parameter.HasDefault = canonical(parameter.Type, given.Value)
		if !parameter.HasDefault {
			d.report(d.fault(given.At, "%q is not a value of type %s", given.Value, parameter.Type).
				WithHelp("write it like %s", examples[parameter.Type]))
		}
	}
	return parameter
}

// impliedType is the type of a parameter that states only its default. Bauplan has no dates.
func (p *Project) impliedType(node *yaml.Node) string {
	var candidates []string
	switch tag := node.ShortTag(); {
	case tag == "!!timestamp" && !p.Bauplan:
		candidates = []string{"date", "timestamp"}
	case tag == "!!int" || tag == "!!float":
		// A code such as 007 keeps its zeros.
		if len(node.Value) < 2 || node.Value[0] != '0' || node.Value[1] == '.' {
			candidates = []string{tag[2:]}
		}
	case tag == "!!bool":
		candidates = []string{"bool"}
	}
	for _, name := range candidates {
		if _, ok := canonical(name, node.Value); ok {
			return name
		}
	}
	return "str"
}

func canonical(typeName, text string) (string, bool) {
	digits := strings.ReplaceAll(text, "_", "")
	switch typeName {
	case "int":
		n, err := strconv.ParseInt(digits, 10, 64)
		return strconv.FormatInt(n, 10), err == nil
	case "float":
		f, err := strconv.ParseFloat(digits, 64)
		return strconv.FormatFloat(f, 'g', -1, 64), err == nil && !math.IsNaN(f) && !math.IsInf(f, 0)
	case "bool":
		text = strings.ToLower(text)
		yes := text == "true" || text == "yes" || text == "on"
		return strconv.FormatBool(yes), yes || text == "false" || text == "no" || text == "off"
	case "date", "timestamp":
		kind := contract.Date32
		if typeName == "timestamp" {
			kind = contract.TimestampMicroUTC
		}
		_, err := contract.Text(text).Ordinal(contract.Of(kind))
		return text, err == nil
	}
	return text, true
}

// Parse reads a value given for a run, and returns it in the form that a default has.
func (p Parameter) Parse(text string) (string, error) {
	value, ok := canonical(p.Type, text)
	if !ok {
		return "", fmt.Errorf("%q is not a value of type %s; write it like %s", text, p.Type, examples[p.Type])
	}
	return value, nil
}
