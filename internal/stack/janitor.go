package stack

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/icetrial/icetrial/internal/stack/cache"
	"github.com/icetrial/icetrial/internal/stack/docker"
)

// A run's store holds a copy of real rows, which must not outlive it. So a shell waits on a pipe that only this process
// holds open, and once that closes has this program remove what the run left. The shell then removes the folder
// again, in case the program is gone by then. It waits as a shell so that `killall icetrial` does not end it too.
const janitorScript = `read -r _; "$ICETRIAL_JANITOR"; rm -rf -- "$ICETRIAL_JANITOR_FOLDER"`

const (
	janitorFolder  = "ICETRIAL_JANITOR_FOLDER"
	janitorRuntime = "ICETRIAL_JANITOR_RUNTIME"
)

// This is not left to main, since a test's program starts stacks too, and would run its tests again.
func init() {
	if dir := os.Getenv(janitorFolder); dir != "" {
		sweep(dir, os.Getenv(janitorRuntime) == "docker")
		os.Exit(0)
	}
}

// startJanitor returns the function that dismisses it.
func startJanitor(run *cache.Run, runtime string) (dismiss func() error, err error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("/bin/sh", "-c", janitorScript)
	cmd.Env = append(os.Environ(), "ICETRIAL_JANITOR="+program, janitorFolder+"="+run.Dir, janitorRuntime+"="+runtime)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	return func() error {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // It says that the shell was killed.
		return nil
	}, cmd.Start()
}

// sweep removes what ended runs have left, until nothing is left. A service that is still dying may write once more.
func sweep(runDir string, inDocker bool) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	folder := &cache.Cache{Dir: filepath.Dir(filepath.Dir(runDir))}
	var daemon *docker.Daemon
	if inDocker {
		daemon, _ = docker.Connect(ctx)
	}
	for ctx.Err() == nil {
		ended := !folder.Live(filepath.Base(runDir))
		leftovers, _ := findLeftovers(ctx, folder, daemon)
		if ended && len(leftovers) == 0 {
			return
		}
		for _, leftover := range leftovers {
			_ = leftover.Remove() // There is nobody to tell, and the next run tries again.
		}
		time.Sleep(100 * time.Millisecond)
	}
}
