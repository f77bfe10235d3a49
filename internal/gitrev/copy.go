package gitrev

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Copy writes the files at or below a path that keep accepts, with the links among them and what those lead to.
// It returns how many files the commit has of that kind.
func (r *Revision) Copy(ctx context.Context, name string, keep func(path string) bool) (int, error) {
	c := &copying{Revision: r, visited: map[[2]string]bool{}}
	err := c.copy(ctx, name, keep, 0)
	return c.files, err
}

type copying struct {
	*Revision
	// visited has each link that was followed, with the path that it led to.
	visited map[[2]string]bool
	files   int
}

const (
	longestChain = 40
	// longestPointer bounds the target of a link, and the text that stands for a file in Git LFS.
	longestPointer = 4096
)

func (c *copying) copy(ctx context.Context, name string, keep func(string) bool, links int) (err error) {
	for _, e := range c.at(name) {
		switch {
		case e.mode == submoduleMode:
			c.cannotGive(fmt.Sprintf("this clone lacks the commit that the submodule %s was at", e.path))
		case e.mode == hiddenMode:
			if keep(e.path) {
				c.cannotGive(fmt.Sprintf("%s has changed, and this sparse checkout hides it", e.path))
			}
		case e.mode == linkMode:
			if err := c.copyLink(ctx, e, name, keep, links); err != nil {
				return err
			}
		case keep(e.path):
			c.files++
			err = c.copyFile(ctx, e)
		}
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", e.path, cmp.Or(ctx.Err(), err))
		}
	}
	return nil
}

func (r *Revision) cannotGive(why string) {
	if !slices.Contains(r.Unread, why) {
		r.Unread = append(r.Unread, why)
	}
}

// copyLink points a link into the copy if the commit has its target, and otherwise to where it would lead from the work tree.
func (c *copying) copyLink(ctx context.Context, e entry, asked string, keep func(string) bool, links int) error {
	var written []byte
	if err := c.read(ctx, e, func(content io.Reader, _ int64) (err error) {
		written, err = io.ReadAll(io.LimitReader(content, longestPointer))
		return err
	}); err != nil {
		return fmt.Errorf("cannot read %s: %w", e.path, err)
	}
	target := string(written)
	if !filepath.IsAbs(target) {
		target = filepath.Join(c.Top, path.Dir(e.path), target)
	}
	name, _ := filepath.Rel(c.Top, target) // Both are absolute.
	if !filepath.IsLocal(name) || len(c.at(name)) == 0 {
		return c.linkOnce(e.path, target)
	}
	if err := c.linkOnce(e.path, filepath.Join(c.Dir, name)); err != nil {
		return err
	}
	behind := name
	if rest, leadsThrough := strings.CutPrefix(asked, e.path+"/"); leadsThrough {
		behind = path.Join(name, rest)
	}
	if c.visited[[2]string{e.path, behind}] || links == longestChain {
		return nil
	}
	c.visited[[2]string{e.path, behind}] = true
	return c.copy(ctx, behind, func(file string) bool { return keep(path.Join(e.path, strings.TrimPrefix(file, name))) }, links+1)
}

func (r *Revision) linkOnce(name, target string) error {
	if r.written[name] {
		return nil
	}
	r.written[name] = true
	return r.Link(name, target)
}

// Link makes a path of the copy lead to an absolute one, in place of what was there.
func (r *Revision) Link(name, target string) error {
	return errors.Join(r.root.MkdirAll(path.Dir(name), 0o700), r.root.RemoveAll(name), r.root.Symlink(target, name))
}

func (r *Revision) read(ctx context.Context, e entry, use func(io.Reader, int64) error) error {
	if r.objects[e.repository] == nil {
		opened, err := openObjects(ctx, e.repository)
		if err != nil {
			return err
		}
		r.objects[e.repository] = opened
	}
	return r.objects[e.repository].read(e.id, use)
}

func (r *Revision) copyFile(ctx context.Context, e entry) error {
	if r.written[e.path] {
		return nil
	}
	r.written[e.path] = true
	return r.read(ctx, e, func(content io.Reader, size int64) error {
		start := make([]byte, min(size, longestPointer))
		if _, err := io.ReadFull(content, start); err != nil {
			return err
		}
		if pointer := lfsPointer.FindSubmatch(start); pointer != nil {
			return r.linkIfSame(e.path, string(pointer[1]))
		}
		if err := r.root.MkdirAll(path.Dir(e.path), 0o700); err != nil {
			return err
		}
		file, err := r.root.Create(e.path)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, io.MultiReader(bytes.NewReader(start), content))
		return errors.Join(err, file.Close())
	})
}

var lfsPointer = regexp.MustCompile(`\Aversion \S+/spec/v1\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize \d+\n\z`)

// linkIfSame takes a file of Git LFS from the work tree if that has the same content, and otherwise leaves it out.
func (r *Revision) linkIfSame(name, digest string) error {
	present := filepath.Join(r.Top, name)
	if digestOf(present) != digest {
		return nil
	}
	return r.Link(name, present)
}

// digestOf is "" for what cannot be read.
func digestOf(name string) string {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
