package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/yamlfile"
)

func isYAML(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return (ext == ".yaml" || ext == ".yml") && !strings.HasPrefix(path.Base(name), ".")
}

// Library loads every scenario in a tree. Each gains its folder's name as a tag.
func Library(tree fs.FS) ([]*Scenario, error) {
	var all []*Scenario
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !isYAML(name) {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		s, err := Parse(name, data)
		if err != nil {
			return err
		}
		if theme := path.Dir(name); theme != "." && !slices.Contains(s.Tags, theme) {
			s.Tags = append(s.Tags, theme)
		}
		all = append(all, s)
		return nil
	})
	return all, err
}

// Files returns a file's path, or those of the YAML files below a folder.
func Files(root string) ([]string, error) {
	info, err := os.Stat(root)
	if err != nil || !info.IsDir() {
		return []string{root}, nil //nolint:nilerr // reading it will name the cause
	}
	var files []string
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isYAML(name) {
			files = append(files, filepath.Join(root, name))
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: the folder holds no .yaml file", root)
	}
	return files, err
}

// Load reads one scenario file.
func Load(file string) (*Scenario, error) {
	root, err := yamlfile.Read(file)
	if err != nil {
		return nil, err
	}
	s, err := FromYAML(root)
	if err == nil {
		s.File = file
	}
	return s, err
}

// All is the tag that every built-in scenario has.
const All = "all"

// Select resolves each word as a built-in scenario's name, a file or folder, or a tag.
func Select(builtIn []*Scenario, words []string) ([]*Scenario, error) {
	var chosen []*Scenario
	for _, word := range words {
		found, err := resolve(builtIn, word)
		if err != nil {
			return nil, err
		}
		for _, s := range found {
			i := slices.IndexFunc(chosen, func(c *Scenario) bool { return c.Name == s.Name })
			if i < 0 {
				chosen = append(chosen, s)
			} else if filepath.Clean(chosen[i].File) != filepath.Clean(s.File) {
				return nil, fmt.Errorf("two scenarios are named %q: %s and %s", s.Name, chosen[i].source(), s.source())
			}
		}
	}
	return chosen, nil
}

func (s *Scenario) source() string {
	if s.File == "" {
		return "the built-in one"
	}
	return s.File
}

func resolve(builtIn []*Scenario, word string) ([]*Scenario, error) {
	var valid []string
	var tagged []*Scenario
	for _, s := range builtIn {
		if s.Name == word {
			return []*Scenario{s}, nil
		}
		if word == All || slices.Contains(s.Tags, word) {
			tagged = append(tagged, s)
		}
		valid = append(append(valid, s.Name), s.Tags...)
	}
	if _, err := os.Stat(word); err != nil && !isYAML(word) && !strings.ContainsRune(word, filepath.Separator) {
		if len(tagged) == 0 {
			return nil, errors.New(yamlfile.Unknown("scenario", word, valid))
		}
		return tagged, nil
	}
	files, err := Files(word)
	if err != nil {
		return nil, err
	}
	var loaded []*Scenario
	var faults []error
	for _, file := range files {
		s, err := Load(file)
		loaded, faults = append(loaded, s), append(faults, err)
	}
	return loaded, errors.Join(faults...)
}
