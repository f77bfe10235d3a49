package pyfront

import (
	"testing"

	"github.com/lakepact/lakepact/internal/pipeline"
)

func TestOldestPandas(t *testing.T) {
	for requirement, want := range map[string]int{
		"pandas==1.5.3": 1, "Pandas[excel]~=1.5": 1, "pandas==1.*": 1, "pandas>=1.3,<2.0.0": 1, "pandas<=1.5.3": 1,
		"pandas": 0, "pandas==2.2.2": 0, "pandas>=1.5": 0, "pandas<2.2": 0, "pandas<4": 0, "pandas!=1.5.3": 0, "pandas-stubs==1.5.3": 0,
		"pandas==2.0.3": 1, "pandas<2.1": 1, "pandas~=2.0.1": 1, "pandas~=2.0": 0, "pandas==2.*": 0,
		"pandas==3.0.1": 3, "pandas>=3,<4": 3,
	} {
		if got := oldestPandas(&pipeline.Environment{Pip: []string{"numpy==1.26.4", requirement}}); got != want {
			t.Errorf("%s gives %d, want %d", requirement, got, want)
		}
	}
}
