package rest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/colname"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

var errLocation = errors.New("the catalog chooses a table's location, and it cannot be set or changed")

// classify says what kind of write leads from base, which may be nil, to next, or why it is not allowed.
func classify(warehouse *icetable.Warehouse, base *icetable.Table, next *icemeta.Metadata) (Write, error) {
	write := Write{Base: base, Kind: catalog.Replace, Unvalidated: next.CurrentSnapshotID != nil}
	before := icemeta.New("", next.Location)
	if base != nil {
		before = base.Next()
	}
	if !warehouse.IsLocation(next.Location) || next.Location != before.Location {
		return write, errLocation
	}
	if next.FormatVersion < 3 && icemeta.NeedsVersion3(icemeta.Columns(next.Schema().Fields())) {
		return write, errors.New("nanosecond timestamps need format version 3")
	}
	if base == nil || !next.Schema().Equals(before.Schema()) {
		if faults := colname.Faults(icemeta.Columns(next.Schema().Fields())); len(faults) > 0 {
			return write, faults[0]
		}
	}
	if err := checkProperties(before, next); err != nil || base == nil {
		return write, err
	}
	snapshots, descends := next.Since(before.CurrentSnapshotID)
	if !descends && before.Snapshot(next.CurrentSnapshotID) != nil {
		return write, errors.New("a table cannot be rolled back from outside, since other tables may be computed from it; use `lakepact revert`")
	}
	sameSchema := next.Schema().Equals(before.Schema())
	if descends {
		is := func(operations ...string) bool {
			return !slices.ContainsFunc(snapshots, func(s icemeta.Snapshot) bool { return !slices.Contains(operations, s.Operation()) })
		}
		write.Kind, write.SameRows = catalog.Overwrite, is("replace")
		if write.SameRows || is("append") {
			write.Kind = catalog.Append
		}
		readsTheSame := sameSchema && next.Properties[icemeta.NameMapping] == before.Properties[icemeta.NameMapping]
		write.SameRows = write.SameRows && readsTheSame
		if !keepsFields(before.Schema(), next.Schema()) {
			write.Kind = catalog.Overwrite
		}
		write.Unvalidated = write.Unvalidated && (len(snapshots) > 0 || !readsTheSame)
	}
	if sameSchema {
		return write, nil
	}
	if err := checkContract(base, next); err != nil || !descends || before.CurrentSnapshotID == nil {
		return write, err
	}
	return write, checkEvolution(before.Schema(), next.Schema().Fields(), true)
}

// keepsFields reports whether each of the old fields is still there, under its name.
func keepsFields(old, next *iceberg.Schema) bool {
	names, err := iceberg.IndexNameByID(old)
	for id, name := range names {
		if now, _ := next.FindColumnName(id); now != name {
			return false
		}
	}
	return err == nil
}

// movesFiles matches the properties that would have a client write outside the table's folder.
func movesFiles(key string) bool {
	return strings.HasPrefix(key, "write.") && strings.HasSuffix(key, ".path") || key == "write.location-provider.impl"
}

func checkProperties(before, next *icemeta.Metadata) error {
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(before.Properties)), slices.Sorted(maps.Keys(next.Properties))) {
		value, set := next.Properties[key]
		if old, was := before.Properties[key]; was == set && old == value {
			continue
		}
		fixed, isFixed := icetable.FixedProperties[key]
		switch {
		case strings.HasPrefix(key, icemeta.PropertyPrefix):
			return fmt.Errorf("only Lakepact writes the property %s", key)
		case isFixed && set && value != fixed:
			return fmt.Errorf("%s stays %s, since other branches share the table's files; use `lakepact gc`", key, fixed)
		case set && movesFiles(key):
			return fmt.Errorf("%s: %w", key, errLocation)
		}
	}
	for _, snapshot := range next.Snapshots {
		if snapshot.SequenceNumber > before.LastSequenceNumber {
			maps.DeleteFunc(snapshot.Summary, func(key, _ string) bool { return strings.HasPrefix(key, icemeta.PropertyPrefix) })
		}
	}
	return nil
}

// checkContract refuses a schema that contradicts what someone declared.
func checkContract(base *icetable.Table, next *icemeta.Metadata) error {
	if !base.Declared() {
		return nil
	}
	declared, err := next.Recorded()
	if err != nil {
		return err
	}
	problem := contradiction(declared.Columns, icemeta.Columns(next.Schema().Fields()), declared.AllowExtra)
	if problem == "" {
		return nil
	}
	return fmt.Errorf("the change contradicts the table's contract: %s; change the contract in its project instead", problem)
}

func contradiction(declared, columns []contract.Column, allowExtra bool) string {
	present := colname.Index(columns)
	for _, want := range declared {
		got, ok := present[want.Name]
		delete(present, want.Name)
		switch {
		case !ok:
			return fmt.Sprintf("it declares the column %q", want.Name)
		case !got.Type.Equal(want.Type):
			return fmt.Sprintf("it declares %q as %s, not %s", want.Name, want.Type, got.Type)
		case got.Nullable && !want.Nullable:
			return fmt.Sprintf("it declares %q as required", want.Name)
		case want.Nullable && !got.Nullable:
			return fmt.Sprintf("it declares %q as nullable", want.Name)
		}
		if problem := contradiction(want.Type.Fields, got.Type.Fields, false); problem != "" {
			return problem
		}
	}
	if len(present) > 0 && !allowExtra {
		return fmt.Sprintf("it has no column %q", slices.Min(slices.Collect(maps.Keys(present))))
	}
	return ""
}

// checkEvolution refuses fields that the files written under old could not be read as.
func checkEvolution(old *iceberg.Schema, fields []iceberg.NestedField, parentIsOld bool) error {
	for _, field := range fields {
		was, existed := old.FindFieldByID(field.ID)
		nested, isNested := field.Type.(iceberg.NestedType)
		switch {
		case !existed && parentIsOld && field.Required && field.InitialDefault == nil:
			return fmt.Errorf("the new column %q is required, but the table's rows have no value for it", field.Name)
		case existed && isNested && was.Type.Type() != field.Type.Type(),
			existed && !isNested && !widens(was.Type, field.Type):
			return fmt.Errorf("the column %q cannot change from %s to %s", field.Name, was.Type, field.Type)
		case isNested:
			if err := checkEvolution(old, nested.Fields(), existed); err != nil {
				return err
			}
		}
	}
	return nil
}

// widens tells a fixed length from another and from none, which contracts do not.
func widens(from, to iceberg.Type) bool {
	if t := icemeta.TypeOf(from); t.Kind != contract.Binary {
		return contract.Evolves(t, icemeta.TypeOf(to))
	}
	return from.Equals(to)
}
