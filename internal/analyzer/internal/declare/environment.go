package declare

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/pipeline"
)

var pythonVersion = regexp.MustCompile(`^3(\.\d+){0,2}$`)

func (m *modelReader) environment(c *call, it item) {
	args, _ := m.arguments(c, it.at, decorators[c.callee])
	environment := &pipeline.Environment{}
	m.model.Environment = environment
	if given, ok := args["version"]; ok {
		version, ok := m.name(given, "a Python version")
		if ok && !pythonVersion.MatchString(version.Text) {
			m.report(m.fault(version.At, "%q is not a Python version", version.Text).WithHelp(`write it like "3.12"`))
		}
		environment.Version = version.Text
	}
	given, ok := args["pip"]
	packages, isDict := given.value.(*mapping)
	if ok && !isDict {
		m.reject(given, "pip", `a dict such as {"polars": "1.44.2"}`)
	}
	for i := 0; isDict && i < len(packages.keys); i++ {
		name, okName := m.name(packages.keys[i], "a package's name")
		version, okVersion := m.name(packages.values[i], "a package's version")
		if okName && !packageName.MatchString(name.Text) {
			m.fail(name.At, "%q is not a package's name", name.Text)
		} else if okName && okVersion {
			environment.Pip = append(environment.Pip, requirement(name.Text, version.Text))
		}
	}
	slices.Sort(environment.Pip)
}

var packageName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*(\[[\w., -]*\])?$`)

func requirement(name, version string) string {
	version = strings.TrimSpace(version)
	switch {
	case version == "" || version == "*" || version == "latest":
		return name
	case strings.ContainsRune("<>=!~@", rune(version[0])):
		return name + version
	}
	return name + "==" + version
}

func (m *modelReader) resources(c *call) {
	const longest = 1e9
	for _, k := range c.keywords {
		if k.name.Text != "timeout" || k.value == pyconst.None {
			continue
		}
		n, _ := k.value.(pyconst.Value)
		if seconds, err := strconv.ParseFloat(n.Text, 64); err == nil && seconds > 0 {
			m.model.Timeout = time.Duration(min(seconds, longest) * float64(time.Second))
		} else {
			m.reject(k.item, "timeout", "a number of seconds above 0")
		}
	}
	if c.spread != nil {
		m.reportUnresolved(*c.spread, "what is passed to resources")
	}
}
