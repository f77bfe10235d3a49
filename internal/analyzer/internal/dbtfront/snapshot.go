package dbtfront

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/sql"
)

// The columns in which dbt keeps a row's history, under their usual names.
const (
	versionID = "dbt_scd_id"
	updatedAt = "dbt_updated_at"
	validFrom = "dbt_valid_from"
	validTo   = "dbt_valid_to"
	isDeleted = "dbt_is_deleted"
)

// addSnapshotColumns adds them to what a snapshot's query gives.
func addSnapshotColumns(c *code, dialect sql.Dialect, output *facts.Table) {
	output.Grain = facts.Grain{}
	if c.open {
		return
	}
	config := c.node.Compiled.Config
	moment := contract.Of(contract.TimestampMicro)
	if config.UpdatedAt != "" {
		column, _ := output.Column(string(config.UpdatedAt))
		moment = column.Type
	} else if dialect == sql.Spark {
		moment = contract.Of(contract.TimestampMicroUTC)
	}
	add := func(name string, t contract.Type) *facts.Column {
		output.Columns = append(output.Columns, facts.Column{Name: cmp.Or(string(config.SnapshotColumns[name]), name), Type: t, Traced: true, At: c.node.At})
		return &output.Columns[len(output.Columns)-1]
	}
	add(versionID, contract.Of(contract.String))
	add(updatedAt, moment)
	add(validFrom, moment)
	end := add(validTo, moment)
	if config.ValidToCurrent == "" {
		end.Nulls, end.Cause = facts.MaybeNull, facts.Cause{Message: "a snapshot's current rows have no end", At: c.node.At}
	}
	if config.HardDeletes == "new_record" {
		add(isDeleted, contract.Of(contract.String))
	}
}

// hasOtherSnapshotColumns reports whether an edit may have touched a setting that decides on them.
func (d *declarer) hasOtherSnapshotColumns(c *code) bool {
	n := c.node
	if n.Compiled == nil || d.project.Changed {
		return true
	}
	last, before := n.Compiled.Config, dbt.Parse(n.Compiled.Raw).Config
	differs := func(compiled dbt.Scalar, key string, path ...string) bool {
		own := c.config[key].Text
		return own != before[key].Text || own == "" && d.setting(n, key, path...).String() != string(compiled)
	}
	isRenamed := func(name string) bool { return differs(last.SnapshotColumns[name], "snapshot_meta_column_names", name) }
	return differs(last.UpdatedAt, "updated_at") || differs(last.HardDeletes, "hard_deletes") || differs(last.ValidToCurrent, "dbt_valid_to_current") ||
		slices.ContainsFunc([]string{versionID, updatedAt, validFrom, validTo, isDeleted}, isRenamed)
}
