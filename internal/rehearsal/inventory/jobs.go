package inventory

import (
	"cmp"
	"slices"

	"github.com/icetrial/icetrial/internal/catalog/rest"
	"github.com/icetrial/icetrial/internal/sqljob"
	"github.com/icetrial/icetrial/internal/vocab"
)

// readJobs reads a consumer's own SQL, and adds what that does to what the consumer declares.
func (c *Consumer) readJobs(f map[string]node, dir string) error {
	var context sqljob.Context
	if err := cmp.Or(lines(f, map[string]*string{"catalog": &c.Catalog}), f["vars"].Decode(&context.Vars)); err != nil {
		return err
	}
	context.Catalog = c.Catalog
	for _, item := range f["inputs"].Items() {
		name, err := line(item)
		if _, malformed := rest.Split(name); err != nil || malformed != nil || IsFile(name) {
			return item.Errorf("write an input as NAMESPACE.TABLE")
		}
		c.Inputs = append(c.Inputs, name)
	}
	does := slices.Clone(c.Does)
	for _, item := range f["sql"].Items() {
		path, err := line(item)
		if err != nil {
			return err
		}
		jobs, err := sqljob.Load(dir, path, context)
		if err != nil {
			return item.Errorf("%s", err)
		}
		for _, job := range jobs {
			if !slices.ContainsFunc(c.SQL, func(other *sqljob.Job) bool { return other.File == job.File }) {
				c.SQL, does = append(c.SQL, job), append(does, job.Does()...)
			}
		}
	}
	if len(c.SQL) == 0 && (c.Catalog != "" || len(c.Inputs)+len(context.Vars) > 0) {
		return c.Errorf("catalog, inputs and vars are for a consumer's sql, and %s has none", c.Name)
	}
	if len(c.SQL) > 0 {
		c.Declared, c.Does = c.Does, inOrder(does)
	}
	return nil
}

func inOrder(does []string) []string {
	return slices.DeleteFunc(
		slices.Clone(vocab.Declarable),
		func(work string) bool { return !slices.Contains(does, work) },
	)
}

// on returns the consumer with only its work on one table. A job may write one table and only read another.
func (c Consumer) on(name string) Consumer {
	// Evidence from before jobs recorded their work by table has only the whole.
	if len(c.SQL) == 0 || c.SQL[0].Work == nil {
		return c
	}
	if !c.lists(name) {
		c.Declared = nil
	}
	does := slices.Clone(c.Declared)
	for _, job := range c.SQL {
		does = append(does, job.Work[sqljob.Key(name)]...)
	}
	c.Does = inOrder(does)
	return c
}
