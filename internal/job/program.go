package job

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxProgramMiB bounds a program's files, which are held in memory and copied for each run.
const maxProgramMiB = 64

// LoadRun reads a program. The first of its arguments that is a file gives it its name, and need not be listed.
func LoadRun(command []string, s Setting) (*Job, error) {
	at := slices.IndexFunc(command, func(argument string) bool {
		info, err := os.Stat(s.find(argument))
		return err == nil && info.Mode().IsRegular() && !filepath.IsAbs(argument)
	})
	isScript := func(argument string) bool { return strings.HasSuffix(argument, ".py") && argument[0] != '-' }
	if script := slices.IndexFunc(command, isScript); script >= 0 && (at < 0 || script < at) {
		at = script
	}
	j, paths := &Job{File: path.Base(command[0]), Kind: Run}, s.Files
	if at >= 0 {
		j.File, paths = filepath.ToSlash(command[at]), append(slices.Clip(paths), command[at])
	}
	if err := j.load(command, paths, s); err != nil {
		return nil, err
	}
	p := j.Program
	p.Modules = slices.Compact([]string{path.Join(p.Dir, path.Dir(j.File)), p.Dir})
	return j, nil
}

// load reads the files at the paths, and all below them.
func (j *Job) load(command, paths []string, s Setting) (err error) {
	p := &Program{Command: command, Files: map[string][]byte{}, Env: s.Vars, Image: s.Image, Dir: "."}
	// The folder in which it starts lies deep enough for the paths that lead out of it.
	for _, listed := range paths {
		for !filepath.IsAbs(listed) && !filepath.IsLocal(filepath.Join(p.Dir, listed)) {
			p.Dir = path.Join(p.Dir, "_")
		}
	}
	faults, room := []error{p.readRequirements(s)}, int64(maxProgramMiB<<20)
	for _, listed := range paths {
		if filepath.IsAbs(listed) {
			faults = append(faults, fmt.Errorf("%s: write a job's paths relative to the inventory", listed))
		} else {
			faults = append(faults, p.read(s.find(listed), path.Join(p.Dir, filepath.ToSlash(listed)), &room))
		}
	}
	parts := []any{fmt.Sprintf("%q %q %q %q", p.Command, p.Env, p.Requirements, p.Image)}
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		parts, j.MayExpire = append(parts, name, hash(string(p.Files[name]))), j.MayExpire ||
			expiry.Match(p.Files[name])
	}
	j.Program, j.Catalog, j.SHA256 = p, s.catalog(), hash(parts...)
	return errors.Join(faults...)
}

func (p *Program) readRequirements(s Setting) error {
	if s.Requirements == "" {
		return nil
	}
	data, err := os.ReadFile(s.find(s.Requirements))
	if err != nil {
		return err
	}
	text, err := decode(string(data))
	p.Requirements = []byte(strings.ReplaceAll(text, "\r\n", "\n"))
	return err
}

// read adds a file, or a folder's files but for those that tools leave behind. A hidden one may hold secrets, so it is
// added only if it is listed itself.
func (p *Program) read(root, as string, room *int64) error {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return err
	}
	has := func(dir, name string) bool { _, err := os.Stat(filepath.Join(dir, name)); return err == nil }
	return filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := entry.Name()
		ofDBT := slices.Contains([]string{"target", "logs", "profiles.yml"}, name) &&
			has(filepath.Dir(file), projectFile)
		left := file != root && (name[0] == '.' || name == "__pycache__" || ofDBT || has(file, "pyvenv.cfg"))
		info, err := os.Stat(file)
		switch {
		case left && entry.IsDir():
			return fs.SkipDir
		case left, err != nil, !info.Mode().IsRegular():
			return nil
		case info.Size() > *room:
			return fmt.Errorf("%s: a job's files may take %d MiB in all; list only those that it reads",
				file, maxProgramMiB)
		}
		*room -= info.Size()
		p.Files[path.Join(as, filepath.ToSlash(file[len(root):]))], err = os.ReadFile(file)
		return err
	})
}
