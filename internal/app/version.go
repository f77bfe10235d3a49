package app

import "runtime/debug"

// Version is the release. The wheel takes its version from this line.
const Version = "0.1.0"

// Build is Version with the commit that the executable was built from, where that is known.
func Build() string {
	commit, changed := "", ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				commit = setting.Value[:min(12, len(setting.Value))]
			} else if setting.Key == "vcs.modified" && setting.Value == "true" {
				changed = ", modified"
			}
		}
	}
	if commit == "" {
		return Version
	}
	return Version + " (" + commit + changed + ")"
}
