package declare

import (
	"cmp"
	"strconv"

	"github.com/lakepact/lakepact/internal/quarantine"
)

func (m *modelReader) quarantineOption(name string, it item) {
	if name == "on_violation" {
		m.quarantines = m.choice(it, name, name) == "quarantine"
		return
	}
	written, isText := nameOf(it)
	if n, isWhole := wholeNumber(it.value); isWhole && !isText {
		written.Text = strconv.Itoa(n)
	}
	if limit, ok := quarantine.ParseLimit(written.Text); ok {
		m.model.Quarantine = limit
	} else {
		m.reject(it, name, quarantine.LimitForms)
	}
}

// checkQuarantine comes after a function's parameters, which can make it a Spark model.
func (m *modelReader) checkQuarantine() {
	model, at, limit := &m.model, m.given["on_violation"], m.model.Quarantine
	model.Quarantine = ""
	if m.quarantines && !model.Expectation {
		model.Quarantine = cmp.Or(limit, quarantine.DefaultLimit)
	}
	switch {
	case m.unread:
	case !m.quarantines && limit != "":
		m.report(m.fault(m.given["max_quarantined"], "max_quarantined has no effect on a model that sets no rows aside").
			WithHelp("set on_violation to quarantine, or remove max_quarantined"))
	case !m.quarantines:
	case model.Expectation:
		m.fail(at, "an expectation has no rows to set aside")
	case !model.Materialized():
		m.report(m.fault(at, "only a stored model can set rows aside").WithHelp("give it a materialization_strategy, such as REPLACE"))
	case model.Spark:
		m.report(m.fault(at, "a Spark model cannot set rows aside, since its rows do not pass through this machine").
			WithHelp("give the contract and on_violation to a DuckDB or Python model that reads this one"))
	}
}
