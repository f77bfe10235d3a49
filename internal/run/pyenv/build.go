package pyenv

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A recipe is all that decides what a built environment holds.
type recipe struct {
	version      string
	requirements []string
}

func (r recipe) key() string { return digest(append([]string{r.version}, r.requirements...)...) }

var (
	versionPattern = regexp.MustCompile(`^(3(\.[1-9]\d+(\.\d+)?)?)?$`)
	// A requirement starts with a name, so it cannot be taken for an installer's option.
	packagePattern = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*`)
)

func (n Needs) recipe() (recipe, error) {
	if !versionPattern.MatchString(n.Version) {
		return recipe{}, fmt.Errorf("cannot run models on Python %q: declare 3.10 or later, or name an interpreter with --python", n.Version)
	}
	wanted := recipe{version: n.Version}
	named := map[string]bool{}
	for _, requirement := range n.Pip {
		name := packagePattern.FindString(requirement)
		if name == "" {
			return recipe{}, fmt.Errorf(`%q names no package; write pip={"name": "version"}`, requirement)
		}
		named[strings.ToLower(name)] = true
		wanted.requirements = append(wanted.requirements, requirement)
	}
	for _, library := range append([]string{"pyarrow"}, n.Libraries...) {
		if !named[packagePattern.FindString(library)] {
			wanted.requirements = append(wanted.requirements, library)
		}
	}
	slices.Sort(wanted.requirements)
	wanted.requirements = slices.Compact(wanted.requirements)
	return wanted, nil
}

// built returns the cached environment for a recipe, making it if it is
// missing or does not work, as when its interpreter was uninstalled.
func (f *Finder) built(ctx context.Context, wanted recipe) (Environment, error) {
	folder := filepath.Join(f.Cache, wanted.key())
	cached := exists(folder)
	found, err := inspect(ctx, interpreterIn(folder))
	if (err != nil || mixesNumPys(found.Packages)) && ctx.Err() == nil {
		if cached {
			_ = os.RemoveAll(folder) // If it stays, the inspection below says what is wrong with it.
		}
		if err := f.build(ctx, wanted, folder); err != nil {
			return Environment{}, err
		}
		found, err = inspect(ctx, interpreterIn(folder))
	}
	return found.environment(true), err
}

// build works beside folder and renames, so no run sees half an environment.
func (f *Finder) build(ctx context.Context, wanted recipe, folder string) error {
	packages := strings.Join(wanted.requirements, ", ")
	f.Notify(fmt.Sprintf("preparing Python %s with %s", cmp.Or(wanted.version, "3"), packages))
	if err := os.MkdirAll(f.Cache, 0o700); err != nil {
		return fmt.Errorf("cannot keep Python environments: %w; set LAKEPACT_CACHE_DIR, or name an interpreter with --python", err)
	}
	draft, err := os.MkdirTemp(f.Cache, "draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()

	create, install := installer(installed(ctx, wanted.version), wanted.version, draft)
	if create == nil {
		return fmt.Errorf("cannot find Python %s; install it or uv, or name an interpreter with --python", cmp.Or(wanted.version, "3.10 or later"))
	}
	if _, err := execute(ctx, create[0], create[1:]...); err != nil {
		return fmt.Errorf("cannot set up Python %s; install it, or name an interpreter with --python: %w", cmp.Or(wanted.version, "3"), err)
	}
	if err := fill(ctx, draft, slices.Concat(install, wanted.requirements)); err != nil {
		return fmt.Errorf("cannot install %s; correct pip= in @python, or name an interpreter with --python: %w", packages, err)
	}
	if err := os.Rename(draft, folder); err != nil && !exists(folder) { // Another run may have been faster.
		return err
	}
	return nil
}

// fill runs the command that installs into an environment. Which NumPy the
// requirements lead to is only known after that, so it may have to run twice.
func fill(ctx context.Context, folder string, install []string) error {
	if _, err := execute(ctx, install[0], install[1:]...); err != nil {
		return err
	}
	found, err := describe(ctx, interpreterIn(folder))
	if err != nil || !mixesNumPys(found.Packages) {
		return err
	}
	if _, err := execute(ctx, install[0], slices.Concat(install[1:], withNumPy1)...); err != nil {
		return fmt.Errorf("some of these need NumPy 1, and so %s: %w", strings.Join(withNumPy1, " and "), err)
	}
	return nil
}

// installer returns the commands that create an environment and install into
// it. Python is "" if the version is not installed, and then only uv can help.
func installer(python, version, folder string) (create, install []string) {
	if uv, err := exec.LookPath("uv"); err == nil {
		return []string{uv, "venv", "--quiet", "--no-project", "--python", cmp.Or(python, version, ">=3.10"), folder},
			[]string{uv, "pip", "install", "--quiet", "--python", interpreterIn(folder)}
	}
	if python == "" {
		return nil, nil
	}
	return []string{python, "-I", "-m", "venv", folder},
		[]string{interpreterIn(folder), "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-input", "--no-compile"}
}

// installed returns an interpreter of this version from PATH or pyenv, or "".
func installed(ctx context.Context, version string) string {
	parts := strings.Split(version, ".")
	candidates := []string{"python" + strings.Join(parts[:min(2, len(parts))], "."), "python3"}
	home, _ := os.UserHomeDir()
	pyenv := cmp.Or(os.Getenv("PYENV_ROOT"), filepath.Join(home, ".pyenv"))
	kept, _ := doublestar.FilepathGlob(interpreterIn(filepath.Join(pyenv, "versions", cmp.Or(version, "3")+"*")))
	for _, candidate := range append(candidates, kept...) {
		found, err := describe(ctx, candidate)
		if err == nil && found.Supported && (version == "" || strings.HasPrefix(found.Version+".", version+".")) {
			return found.Python
		}
	}
	return ""
}
