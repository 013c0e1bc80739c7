package stack

import "github.com/icetrial/icetrial/internal/config"

// Reach returns a Stack with clients for the file's catalog and store, either of
// which may be absent. It starts nothing and sends nothing.
func Reach(file *config.File) (*Stack, error) {
	s := &Stack{}
	for _, secret := range file.Secrets {
		s.secrets.Add(secret)
	}
	if file.Catalog != nil {
		s.connectCatalog(*file.Catalog)
	}
	if file.Store != nil {
		return s, s.connectStore(*file.Store)
	}
	return s, nil
}
