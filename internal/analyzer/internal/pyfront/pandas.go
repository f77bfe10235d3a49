package pyfront

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/internal/pipeline"
)

var (
	pandasRequirement = regexp.MustCompile(`(?i)^pandas(?:\[.*\])?([<>=!~].*)$`)
	versionLimit      = regexp.MustCompile(`(===?|~=|<=?|>=?)\s*v?(\d+)(?:\.(\d+|\*))?(?:\.(\d+|\*))?`)
)

// oldestPandas reads a model's pin for frames.Request.Oldest. Installers take the newest version that they may.
func oldestPandas(environment *pipeline.Environment) (major int) {
	if environment == nil {
		return 0
	}
	for _, requirement := range environment.Pip {
		pin := pandasRequirement.FindStringSubmatch(requirement)
		if pin == nil {
			continue
		}
		for _, limit := range versionLimit.FindAllStringSubmatch(pin[1], -1) {
			op, version := limit[1], make([]int, 3)
			for i := range version {
				version[i], _ = strconv.Atoi(limit[2+i])
			}
			anyMinor := limit[3] == "*" || op == "~=" && limit[4] == ""
			order := slices.Compare(version, []int{2, 1, 0})
			switch {
			case version[0] >= 3 && op[0] != '<':
				major = version[0]
			case op[0] == '>' || anyMinor && version[0] == 2:
			case order < 0 || order == 0 && op == "<":
				return 1
			}
		}
	}
	return major
}
