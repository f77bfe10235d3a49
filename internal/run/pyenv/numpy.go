package pyenv

import (
	"regexp"
	"slices"
	"strconv"
)

// withNumPy1 are the requirements under which PyArrow and NumPy 1 load together.
var withNumPy1 = []string{"numpy<2", "pyarrow<26"}

// mixesNumPys reports whether some of the installed packages need NumPy 1 and
// others are, or need, NumPy 2. Their metadata does not tell the installer.
func mixesNumPys(packages []string) bool {
	numpy, pandas, arrow := release(packages, "numpy"), release(packages, "pandas"), release(packages, "pyarrow")
	before := func(version []int, limit ...int) bool { return version != nil && slices.Compare(version, limit) < 0 }
	if before(numpy, 2) {
		return !before(arrow, 26)
	}
	return numpy != nil && (before(pandas, 2, 2, 2) || before(arrow, 16))
}

var metadataFolder = regexp.MustCompile(`^(\w+)-(\d+)(?:\.(\d+))?(?:\.(\d+))?`)

// release finds a package's version among folders such as "numpy-1.26.4.dist-info", or returns nil.
func release(packages []string, name string) []int {
	for _, folder := range packages {
		if match := metadataFolder.FindStringSubmatch(folder); match != nil && match[1] == name {
			version := make([]int, 3)
			for i := range version {
				version[i], _ = strconv.Atoi(match[2+i])
			}
			return version
		}
	}
	return nil
}
