package history

// Adopt adds cases of another history, with their events. names gives each case's name here, by its name there.
func (h *History) Adopt(other *History, names map[string]string) {
	offset := h.LastID()
	var adopt func(id int) int
	adopt = func(id int) int {
		e := other.Events[id]
		if e == nil {
			return 0
		}
		if h.Events[id+offset] == nil {
			moved := *e
			h.Events[id+offset] = &moved
			moved.ID, moved.After = id+offset, adopt(e.After)
		}
		return id + offset
	}
	replay := func(r *Replay) *Replay {
		if r == nil {
			return nil
		}
		moved := *r
		moved.Event = adopt(r.Event)
		return &moved
	}
	for _, c := range other.Cases {
		if names[c.Scenario] == "" {
			continue
		}
		moved := *c
		moved.Scenario, moved.Slots = names[c.Scenario], nil
		for _, s := range c.Slots {
			aftermath := s.Aftermath
			s.Event, s.BlockedBy, s.FirstTry = adopt(s.Event), adopt(s.BlockedBy), adopt(s.FirstTry)
			s.Control, s.Rerun, s.Aftermath = replay(s.Control), replay(s.Rerun), nil
			for _, id := range aftermath {
				s.Aftermath = append(s.Aftermath, adopt(id))
			}
			moved.Slots = append(moved.Slots, s)
		}
		h.Cases = append(h.Cases, &moved)
	}
}
