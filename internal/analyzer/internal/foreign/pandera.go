package foreign

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/pipeline"
)

const panderaMembers = `Config build_schema_ empty example from_json from_yaml get_metadata mro pydantic_validate strategy
	to_json to_json_schema to_schema to_yaml validate`

var (
	panderaForPandas = library{
		name: pipeline.Pandera, frame: pipeline.Pandas, members: panderaMembers, read: readPandera,
		bases: strings.Fields(`pandera.DataFrameModel pandera.pandas.DataFrameModel pandera.api.pandas.model.DataFrameModel
			pandera.SchemaModel pandera.model.SchemaModel pandera.api.pandas.model.SchemaModel`),
	}
	panderaForPolars = library{
		name: pipeline.Pandera, frame: pipeline.Polars, members: panderaMembers, read: readPandera,
		bases: strings.Fields("pandera.polars.DataFrameModel pandera.api.polars.model.DataFrameModel"),
	}
	// PanderaFrames has the frame that each of Pandera's generic types stands for.
	PanderaFrames = map[string]pipeline.Frame{
		"pandera.typing.DataFrame": pipeline.Pandas, "pandera.typing.pandas.DataFrame": pipeline.Pandas,
		"pandera.pandas.typing.DataFrame": pipeline.Pandas, "pandera.pandas.typing.pandas.DataFrame": pipeline.Pandas,
		"pandera.typing.polars.DataFrame": pipeline.Polars, "pandera.typing.polars.LazyFrame": pipeline.PolarsLazy,
	}
)

// pandera reads a DataFrameModel.
type pandera struct {
	*reader
	// config holds the options of every Config class, ancestors first.
	config Value
	// namedLevels counts the levels of the index whose check_name is True, and unnamedLevels those where it may be False.
	levels, namedLevels, unnamedLevels int
}

func readPandera(r *reader) {
	p := pandera{reader: r}
	p.readConfig()
	members := r.members()
	for _, m := range members {
		if !m.Method && !strings.HasPrefix(m.Name.Text, "_") && m.Name.Text != "Config" {
			p.readField(m)
		}
	}
	for _, m := range members {
		for i := range m.Decorators {
			p.readDecorator(&m.Decorators[i])
		}
	}
	p.readKey()
	// The name of a lone level is not checked unless the field asks, and a MultiIndex may have more levels unless it is strict.
	r.Foreign.NamesIndex = p.levels == 1 && p.namedLevels == 1 || p.levels > 1 && p.unnamedLevels == 0
	r.Foreign.WholeIndex = r.Foreign.NamesIndex && (p.levels == 1 || p.config.option("multiindex_strict").isTrue())
}

func (p *pandera) readConfig() {
	var seen []*Class
	for _, class := range slices.Backward(p.classes) {
		for _, m := range class.Members {
			if m.Name.Text == "Config" {
				seen = append(seen, p.addOptions(m, seen))
			}
		}
	}
	switch strict := p.config.option("strict"); {
	case strict.isTrue():
		p.Foreign.Extra = pipeline.RefusesExtra
	case strict.equals(contract.Text("filter")):
		p.Foreign.Extra = pipeline.DropsExtra
	case strict.mayBeTrue():
		p.Incomplete = true
	}
	// A type for the whole frame may be a pydantic model, which has columns of its own.
	p.Incomplete = p.Incomplete || p.config.option("dtype") != nil
	p.Foreign.Converts = p.config.option("from_format") != nil || p.config.option("to_format") != nil
	p.Foreign.Unjudged = p.config.option("drop_invalid_rows").mayBeTrue()
}

// addOptions reads a Config class and returns it. Versions differ on what it inherits from any class but an ancestor's Config.
func (p *pandera) addOptions(m Member, ancestors []*Class) *Class {
	if m.Value == nil || m.Value.Class == nil {
		p.Incomplete = true
		return nil
	}
	config := m.Value.Class
	p.Incomplete = p.Incomplete || config.Unread || slices.ContainsFunc(config.Bases, func(base Value) bool {
		return !base.is("pandera", "BaseConfig", "Config") && (base.Class == nil || !slices.Contains(ancestors, base.Class))
	})
	for _, option := range config.Members {
		if option.Value != nil {
			p.config.Keywords = append(p.config.Keywords, Keyword{option.Name.Text, *option.Value})
		}
	}
	return config
}

func isPanderaField(v Value) bool { return v.Called && v.is("pandera", "Field") && !v.Spread }

func (p *pandera) readField(m Member) {
	if m.Annotation == nil {
		p.Incomplete = true
		return
	}
	outer := unwrap(*m.Annotation)
	inner, call := outer, &Value{Called: true, Name: "pandera.Field"}
	if outer.is("pandera", "Series", "Index") && len(outer.Args) == 1 {
		inner = unwrap(outer.Args[0])
	}
	if i := slices.IndexFunc(outer.metadata, isPanderaField); i >= 0 {
		call = &outer.metadata[i]
	}
	if m.Value != nil {
		call = m.Value
	}
	f := newField(m)
	// Whatever else stands in an annotation may be a Field with an alias.
	hides := m.Value == nil && (slices.ContainsFunc(inner.metadata, isPanderaField) && !slices.ContainsFunc(outer.metadata, isPanderaField) ||
		!outer.isPlainType() || outer.is("pandera", "FieldType") || slices.ContainsFunc(outer.metadata, mayHideField))
	if hides || !isPanderaField(*call) || !f.alias(call.option("alias")) {
		p.Incomplete = true
		return
	}
	f.setType(p.typeOf(inner, call))
	f.Nullable = call.option("nullable").mayBeTrue() || outer.is("pandera", "FieldType") || inner.optional && outer.is("pandera", "Series")
	f.Foreign.Filled = call.option("default") != nil
	f.describe(call)
	p.readPresence(&f, outer, call)
	p.readChecks(&f, call)
	if f.Foreign.Filled || call.option("coerce").mayBeTrue() || p.config.option("coerce").mayBeTrue() {
		f.Foreign.Accepts = nil
	}
	p.add(f)
}

// mayHideField reports whether an item of Annotated is neither a constant, a type nor a Field that can be read.
func mayHideField(v Value) bool {
	_, isList := v.items()
	return v.Literal == nil && !v.None && !isList && !isPanderaField(v) && (v.Called || v.Name == "")
}

func (p *pandera) readPresence(f *field, outer annotation, call *Value) {
	required := call.option("required")
	switch regex := call.option("regex"); {
	case outer.is("pandera", "Index"):
		f.Foreign.Presence = pipeline.IndexLevel
		p.levels++
		if given := call.option("check_name"); given.isTrue() {
			p.namedLevels++
		} else if given != nil {
			p.unnamedLevels++
		}
		return
	case regex.isTrue(), p.Foreign.Frame == pipeline.Polars && isAnchored(f.Name):
		p.readPattern(f)
	case regex.mayBeTrue():
		p.Incomplete, required = true, regex
	}
	switch adds := p.config.option("add_missing_columns").mayBeTrue(); {
	case required.isTrue() && !adds:
	case !required.isTrue() && (required != nil || outer.optional || !outer.isPlainType()):
		f.Foreign.Presence = pipeline.Optional
	case adds && f.Foreign.Pattern != "":
		f.Foreign.Presence = pipeline.Optional
	case adds && (f.Nullable || f.Foreign.Filled):
		f.Foreign.Presence = pipeline.Added
	}
}

func isAnchored(name string) bool {
	return strings.HasPrefix(name, "^") && strings.HasSuffix(name, "$")
}

// readPattern takes a field's name for a pattern, which in pandas need only match the start of a column's name.
func (p *pandera) readPattern(f *field) {
	pattern := "^(?:" + f.Name + ")"
	if p.Foreign.Frame == pipeline.Polars {
		pattern = "^" + strings.TrimSuffix(strings.TrimPrefix(f.Name, "^"), "$") + "$"
	}
	pattern = strings.ReplaceAll(pattern, `\w`, `[\pL\pN_]`)
	if _, err := regexp.Compile(pattern); err != nil || unicodeClass.MatchString(pattern) || strings.Contains(f.Name, `\w`) && strings.Contains(f.Name, "[") {
		// It then stands for any column, of any type.
		pattern, f.Nullable = "^", true
		f.setType(dtype{})
	}
	f.Foreign.Pattern = pattern
}

var panderaChecks = map[string]check{
	"eq": equalTo, "isin": oneOf, "ge": atLeast, "le": atMost, "gt": above, "lt": below,
	"in_range": inRange, "between": inRange, "str_length": stringLength, "str_matches": matching(""), "str_contains": matching(anyText),
}

var panderaOptions = strings.Fields(`nullable required unique coerce regex ignore_na n_failure_cases alias check_name dtype_kwargs
	title description default metadata on_missing raise_warning`)

func (p *pandera) readChecks(f *field, call *Value) {
	if !call.option("raise_warning").mayBeTrue() {
		f.applyChecks(call, panderaChecks, panderaOptions)
	}
	// A NaN counts as a null, and passes the checks of a nullable column.
	f.Foreign.Loose = f.Foreign.Loose || f.Nullable && f.Type.Kind.IsFloat()
}

// inRange reads a dict or a tuple of arguments.
func inRange(f *field, v *Value) {
	least, most := v.arg(0, "min_value"), v.arg(1, "max_value")
	if least == nil || most == nil || v.Spread {
		f.Foreign.Loose = true
		return
	}
	bound := func(value, included *Value, inclusive, exclusive check) {
		if included.equals(contract.Boolean(false)) {
			exclusive(f, value)
			return
		}
		inclusive(f, value)
		f.Foreign.Loose = f.Foreign.Loose || included != nil && !included.isTrue()
	}
	bound(least, v.arg(2, "include_min"), atLeast, above)
	bound(most, v.arg(3, "include_max"), atMost, below)
}

// stringLength reads a dict of arguments. Versions differ on what a number or a tuple means.
func stringLength(f *field, v *Value) {
	f.Foreign.Loose = f.Foreign.Loose || !v.is("builtins", "dict")
	f.applyChecks(v, map[string]check{"min_value": shortest, "max_value": longest}, nil)
}

// readDecorator notes what a method does to the frame. A parser, or a decorator from elsewhere, may change it before it is checked.
func (p *pandera) readDecorator(decorator *Value) {
	if decorator.is("pandera", "check", "parser") && decorator.option("regex") == nil {
		p.noteNames(decorator.Args)
	}
	switch {
	case decorator.is("builtins", "classmethod", "staticmethod", "property"):
	case decorator.is("pandera", "check", "dataframe_check"):
		for i := range p.Fields {
			named := slices.ContainsFunc(decorator.Args, func(v Value) bool { return v.Literal == nil || v.Literal.Text == p.Fields[i].Name })
			p.Fields[i].Foreign.Loose = p.Fields[i].Foreign.Loose || named || len(decorator.Args) == 0 || decorator.option("regex") != nil
		}
	default:
		p.Foreign.Unjudged = true
	}
}

func (p *pandera) noteNames(values []Value) {
	for _, v := range values {
		if _, isText := v.text(); isText {
			p.Foreign.Names = append(p.Foreign.Names, v.Text)
		}
	}
}

// readKey takes the columns that are unique together for a primary key, which has no nulls.
func (p *pandera) readKey() {
	unique := p.config.option("unique")
	if unique == nil {
		return
	}
	names, isList := unique.items()
	if !isList {
		names = []Value{*unique}
	}
	p.noteNames(names)
	var key []*pipeline.Field
	for _, v := range names {
		name, _ := v.text()
		f := p.Field(name)
		if f == nil || f.Nullable || !f.Foreign.IsCertain() {
			return
		}
		key = append(key, f)
	}
	for _, f := range key {
		f.Constraints = append(f.Constraints, contract.Constraint{Kind: contract.PrimaryKey})
	}
}

func (p *pandera) typeOf(a annotation, call *Value) dtype {
	switch {
	case p.config.option("dtype") != nil:
		return dtype{}
	case p.Foreign.Frame == pipeline.Pandas:
		return pandasType(&a.Value)
	case a.Name == "datetime.datetime" && call.option("dtype_kwargs") == nil:
		return exactly(contract.TimestampMicro)
	case pythonKinds[a.Name] != contract.Unknown:
		return exactly(pythonKinds[a.Name])
	}
	return polarsType(&a.Value)
}
