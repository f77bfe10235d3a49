package icetable

import (
	"fmt"

	"github.com/lakepact/lakepact/internal/colname"
)

// checkNames refuses columns that a reader could not name. A scratch table has only our own
// readers, which take clashing columns by position or refuse to guess.
func (w *Warehouse) checkNames(change Change) error {
	for _, fault := range colname.Faults(change.Contract.Columns) {
		if !fault.Clash || !w.scratch {
			return fmt.Errorf("cannot store %s: %w", change.Name, fault)
		}
	}
	return nil
}
