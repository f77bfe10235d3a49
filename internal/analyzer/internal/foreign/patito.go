package foreign

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/pipeline"
)

var (
	patito = library{
		name: pipeline.Patito, frame: pipeline.Polars, read: readPatito,
		bases: []string{"patito.Model", "patito.pydantic.Model"},
	}
	patitoFrames = map[string]pipeline.Frame{
		"patito.DataFrame": pipeline.Polars, "patito.LazyFrame": pipeline.PolarsLazy,
		"patito.polars.DataFrame": pipeline.Polars, "patito.polars.LazyFrame": pipeline.PolarsLazy,
	}
)

// readPatito reads a Model. Validation goes by the fields' own names whatever their aliases, and fills in no default.
func readPatito(r *reader) {
	config, isRead := patitoConfig(r)
	switch extra := config.option("extra"); {
	case extra.equals(contract.Text("allow")):
	case extra == nil || extra.Literal != nil:
		r.Foreign.Extra = pipeline.RefusesExtra
	default:
		r.Incomplete = true
	}
	if !isRead || config.option("alias_generator") != nil {
		// A generator of aliases renames a frame's columns before they are checked.
		r.Incomplete = true
		return
	}
	for _, m := range r.members() {
		if m.Annotation != nil && !strings.HasPrefix(m.Name.Text, "_") && m.Name.Text != "model_config" && !m.Annotation.is("typing", "ClassVar") {
			r.readPatitoField(m)
		}
	}
}

// patitoConfig gathers pydantic's options, from the three places where a class can give them, and reports whether it read them all.
func patitoConfig(r *reader) (config Value, isRead bool) {
	for _, class := range slices.Backward(r.classes) {
		for _, m := range class.Members {
			switch {
			case m.Value == nil || m.Name.Text != "model_config" && m.Name.Text != "Config":
			case m.Value.Class != nil && !m.Value.Class.Unread && len(m.Value.Class.Bases) == 0:
				for _, option := range m.Value.Class.Members {
					config.Keywords = append(config.Keywords, Keyword{option.Name.Text, valueOr(option.Value)})
				}
			case (m.Value.is("builtins", "dict") || m.Value.is("pydantic", "ConfigDict")) && !m.Value.Spread && len(m.Value.Args) == 0:
				config.Keywords = append(config.Keywords, m.Value.Keywords...)
			default:
				return config, false
			}
		}
		config.Keywords = append(config.Keywords, class.Keywords...)
	}
	return config, true
}

func valueOr(v *Value) Value {
	if v == nil {
		return Value{}
	}
	return *v
}

var patitoChecks = map[string]check{
	"ge": atLeast, "le": atMost, "gt": above, "lt": below, "min_length": shortest, "max_length": longest, "pattern": matching(anyText),
}

var patitoOptions = strings.Fields(`allow_missing dtype derived_from unique default default_factory alias validation_alias serialization_alias
	title description examples`)

func (r *reader) readPatitoField(m Member) {
	f, a := newField(m), unwrap(*m.Annotation)
	if a.is("typing", "Final") {
		r.Incomplete = true
		return
	}
	given := a.metadata
	if m.Value != nil {
		given = append(slices.Clip(given), *m.Value)
	}
	// What is not known may be a Field that allows the column to be missing, or gives it another type.
	isUnread := !a.isPlainType() && a.Class == nil
	call, unsure := &Value{}, isUnread
	for _, v := range given {
		if v.Called && (v.is("patito", "Field") || v.is("pydantic", "Field")) && !v.Spread {
			call.Keywords = append(call.Keywords, v.Keywords...)
		} else if v.Literal == nil && !v.None && !v.is("builtins", "tuple", "list", "dict") {
			unsure = true
		}
	}
	f.Nullable = a.optional || isUnread || a.None
	if unsure || call.option("allow_missing").mayBeTrue() {
		f.Foreign.Presence = pipeline.Optional
	}
	switch stated := call.option("dtype"); {
	case unsure:
	case stated != nil:
		f.setType(polarsType(stated))
	default:
		f.setType(patitoType(&a.Value))
	}
	f.describe(call)
	if a.is("typing", "Literal") {
		oneOf(&f, &a.Value)
	}
	if f.Type.Kind == contract.String || f.Type.Kind.IsNumber() {
		f.applyChecks(call, patitoChecks, patitoOptions)
	}
	// In Polars a NaN is above any bound.
	f.Foreign.Loose = f.Foreign.Loose || f.Type.Kind.IsFloat()
	r.add(f)
}

func patitoType(v *Value) dtype {
	switch v.Name {
	case "builtins.int":
		return anyInteger
	case "builtins.float":
		return anyFloat
	case "datetime.datetime":
		return anyTimestamp
	case "builtins.str", "builtins.bool", "datetime.date", "datetime.time":
		return exactly(pythonKinds[v.Name])
	case "builtins.list":
		return anyShape(contract.List)
	case "typing.Literal":
		if !slices.ContainsFunc(v.Args, func(item Value) bool { _, isText := item.text(); return !isText }) {
			return exactly(contract.String)
		}
	}
	return dtype{}
}
