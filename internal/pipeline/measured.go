package pipeline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// RecordVersions adds what a run shows of each engine's known faults to that engine's folder under dir.
// It returns the files that it wrote.
func RecordVersions(r *results.Results, dir string) (files []string, err error) {
	registry, err := engines.Load(dir)
	if err != nil {
		return nil, BadInput(err)
	}
	catalog := vocab.REST
	if i := slices.IndexFunc(r.Services, func(s history.Engine) bool { return s.Name == "catalog" }); i >= 0 {
		catalog = r.Services[i].CatalogType()
	}
	for _, engine := range r.Engines {
		folder, err := registry.Find(engine.Name)
		// An attached engine may be a vendor's build, and no build says anything of the release.
		if err != nil || engine.Attached || engine.Build != "" ||
			!strings.HasPrefix(folder.Origin, filepath.Clean(dir)) {
			continue
		}
		entries, err := known.Load(engine.Name, folder.Dir)
		if err != nil {
			return files, BadInput(err)
		}
		measured, err := known.LoadMeasured(engine.Name, folder.Dir)
		if err != nil {
			return files, BadInput(err)
		}
		entries = slices.DeleteFunc(entries, func(e known.Entry) bool { return !e.ShowsOn(catalog) })
		file := filepath.Join(folder.Origin, known.MeasuredFile)
		err = os.WriteFile(file, measured.With(known.Measure(entries, r.Cells, engine.ID)).Encode(), 0o666)
		if err != nil {
			return files, err
		}
		files = append(files, file)
	}
	return slices.Compact(files), nil
}
