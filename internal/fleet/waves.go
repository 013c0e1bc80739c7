package fleet

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/prose"
)

// firstWave is the most tables in wave 1. Each later wave may hold twice as many as the one before.
const firstWave = 5

// planWaves needs the tables in order. The first wave is a pilot: it takes the best table of each different set of
// consumers, so that few tables meet many jobs.
func (s *Survey) planWaves() {
	piloted := map[string]bool{}
	wave, room := 2, 2*firstWave
	for i := range s.Tables[:s.Count(Ready)] {
		t := &s.Tables[i]
		if consumers := strings.Join(t.Consumers, "\n"); !piloted[consumers] && len(piloted) < firstWave {
			t.Wave, piloted[consumers] = 1, true
			continue
		}
		if room == 0 {
			wave, room = wave+1, firstWave<<wave
		}
		t.Wave, room = wave, room-1
	}
}

// Waves returns the names of each wave's tables.
func (s *Survey) Waves() (waves [][]string) {
	for _, t := range s.Tables {
		for len(waves) < min(t.Wave, len(s.Tables)) {
			waves = append(waves, nil)
		}
		if t.Wave > 0 && t.Wave <= len(waves) {
			waves[t.Wave-1] = append(waves[t.Wave-1], t.Name)
		}
	}
	return waves
}

// Wave returns the tables of one wave of the survey in dir. With no dir, it surveys the inventory's tables now.
func Wave(
	ctx context.Context, status io.Writer, n int, dir, file string, choice pipeline.ServiceChoice,
) (names []string, err error) {
	var s *Survey
	if dir == "" {
		_, _ = fmt.Fprintln(
			status,
			"Surveying anew. Waves shift as tables are upgraded; --survey keeps to an earlier survey.",
		)
		s, err = Do(ctx, status, file, choice)
	} else if s, err = Read(dir); err != nil {
		err = pipeline.BadInput(err)
	}
	if err != nil {
		return nil, err
	}
	waves := s.Waves()
	if n < 1 || n > len(waves) || len(waves[n-1]) == 0 {
		return nil, pipeline.BadInput(
			fmt.Errorf("there is no wave %d: the survey has %s", n, prose.Count(len(waves), "wave")),
		)
	}
	return waves[n-1], nil
}
