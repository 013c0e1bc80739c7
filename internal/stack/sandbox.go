package stack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/internal/job"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/sandbox"
	"github.com/icetrial/icetrial/internal/stack/logtail"
	"github.com/icetrial/icetrial/internal/stack/process"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/vocab"
)

const sandboxName = "sandbox"

// engineMemoryMB is what a sandboxed engine may hold beyond its heap, the processes that run Python functions included.
const engineMemoryMB = 6144

// confined is what a launch in a sandbox has besides.
type confined struct {
	// agent is the install of docker/sandbox, and clients are further installs to show.
	agent   artifact
	clients []artifact
	// lanes are the addresses on this host's loopback that it can reach.
	lanes    []string
	memoryMB int
	// image, if set, is the team's own to run in.
	image string
	// output takes its standard output in place of the log.
	output io.Writer
}

// prepareSandbox returns the agent's install, once a sandbox has been seen to start.
func (s *Stack) prepareSandbox(ctx context.Context) (artifact, error) {
	const refusal = "a team's jobs, jars and extensions run only in a sandbox, and there is none here"
	if s.Runtime == "process" && goruntime.GOOS != "linux" {
		return artifact{}, errors.New(refusal + ": bubblewrap needs Linux; use --runtime docker")
	}
	agent, err := s.prepare(ctx, builtin(sandboxName))
	if err != nil {
		return agent, err
	}
	if s.options.Progress(builtin(sandboxName).ID(), "installed", true); s.Runtime != "process" {
		return agent, nil
	}
	l := launch{spec: builtin(sandboxName), confined: &confined{agent: agent, memoryMB: engineMemoryMB}}
	l.artifact.script = "/dev/null"
	if _, err := s.runOnce(ctx, l, io.Discard); err != nil && ctx.Err() == nil {
		return agent, fmt.Errorf("%s: %w\nAllow unprivileged user namespaces, or use --runtime docker", refusal, err)
	}
	return agent, ctx.Err()
}

// prepareJobs installs the sandbox for an engine, and the packages of its programs.
func (s *Stack) prepareJobs(ctx context.Context, e *Engine) (agent artifact, err error) {
	if s.options.Config.Store != nil || s.options.Config.Catalog != nil || s.options.CatalogType() != vocab.REST {
		return agent, errors.New("a sandbox can reach only icetrial's own REST catalog and store")
	}
	e.clients = map[*job.Job]client{}
	agent, err = s.sandbox()
	for _, j := range e.spec.Jobs {
		if j.Program != nil && err == nil {
			e.clients[j], err = s.prepareClient(ctx, e.spec, j)
		}
	}
	return agent, err
}

// confine puts an engine in a sandbox, from which it reaches the catalog's front and the store. It is also given the
// packages and the files of the programs whose functions it may run.
func (s *Stack) confine(e *Engine, l *launch, agent artifact) {
	front, _ := url.Parse(s.FrontURL)
	l.env["ICETRIAL_CATALOG_URI"], l.env["ICETRIAL_S3_ENDPOINT"] = s.FrontURL, s.Store.Endpoint
	l.confined = &confined{
		agent: agent, lanes: []string{front.Host, strings.TrimPrefix(s.Store.Endpoint, "http://")},
		memoryMB: engineMemoryMB + int(s.options.HeapMB),
	}
	var names, modules []string
	for i, j := range e.spec.Jobs {
		names = lists.Union(names, j.Catalog)
		if j.Program == nil {
			continue
		}
		client, folder := e.clients[j], path.Join("jobs", strconv.Itoa(i))
		l.confined.clients = append(l.confined.clients, client.artifact)
		l.addFiles(folder, j.Program.Files)
		for _, dir := range j.Program.Modules {
			modules = append(modules, path.Join(sandbox.Home, folder, dir))
		}
		l.env["ICETRIAL_JOB_PYTHON"] = client.artifact.prefix + "/env/bin/python"
	}
	l.env["ICETRIAL_CATALOG_NAMES"], l.env["ICETRIAL_JOB_PATH"] = strings.Join(names, " "), strings.Join(modules, ":")
}

func (l *launch) addFiles(folder string, files map[string][]byte) {
	if l.more == nil {
		l.more = service.Files{}
	}
	for name, content := range files {
		l.more[path.Join(folder, name)] = content
	}
}

// sandboxLayout returns a sandbox's files, among them what tells its agent to run the script.
func (l launch) sandboxLayout() (service.Files, sandbox.Launch, error) {
	files, env, err := l.layout(sandbox.Home)
	if err != nil {
		return nil, sandbox.Launch{}, err
	}
	work, script := env["ICETRIAL_WORK"], l.artifact.script
	if !path.IsAbs(script) {
		script = path.Join(env["ICETRIAL_SOURCE"], script)
	}
	told := sandbox.Launch{Script: script, Dir: work, Lanes: l.confined.lanes, MemoryMB: l.confined.memoryMB}
	env["HOME"], env["TMPDIR"] = work, work
	if l.port != 0 {
		told.Address, env["ICETRIAL_HOST"], env["ICETRIAL_PORT"] = loopback(l.port), "127.0.0.1", strconv.Itoa(l.port)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		told.Env = append(told.Env, name+"="+env[name])
	}
	files[sandbox.LaunchFile], err = json.Marshal(told)
	return files, told, err
}

// launchConfined starts the agent under bubblewrap.
func (p *processRuntime) launchConfined(l launch, log *logtail.Log) (instance, error) {
	files, told, err := l.sandboxLayout()
	if err != nil {
		return nil, err
	}
	// The script that makes the sandbox lies outside it.
	dir, err := os.MkdirTemp(p.stack.run.Dir, sandboxName)
	if err != nil {
		return nil, err
	}
	home := filepath.Join(dir, "home")
	outside, err := builtin(sandboxName).Service.Source("")
	err = errors.Join(err, outside.Write(dir), files.Write(home), os.Mkdir(filepath.Join(home, "work"), 0o700))
	if err != nil {
		return nil, err
	}
	var mounts []string
	for _, a := range append([]artifact{l.confined.agent, l.artifact}, l.confined.clients...) {
		if a.prefix != "" {
			mounts = lists.Union(mounts, a.prefix)
		}
	}
	env := []string{
		"PATH=" + os.Getenv("PATH"), "ICETRIAL_RUN=" + p.stack.run.Dir, "ICETRIAL_PREFIX=" + l.confined.agent.prefix,
		"ICETRIAL_MOUNTS=" + strings.Join(mounts, "\n"),
	}
	group, err := process.StartTalking(filepath.Join(dir, service.StartFile), home, env, log, l.talk(told, log))
	if err == nil {
		go func() {
			<-group.Done()
			_ = os.RemoveAll(dir) // the run's folder is removed in any case
		}()
	}
	return group, err
}

// talk returns the function that serves a sandbox's agent.
func (l launch) talk(told sandbox.Launch, log *logtail.Log) func(io.Reader, io.WriteCloser) {
	output := l.confined.output
	if output == nil {
		output = log
	}
	return func(from io.Reader, to io.WriteCloser) {
		if err := told.Connect(from, to, output); err != nil {
			log.Note("the sandbox's agent did not answer: %v", err)
		}
	}
}

// runOnce runs a script in a sandbox to its end, or until ctx ends. An error of the script's has the end of its log.
// All that it prints also goes to counter.
func (s *Stack) runOnce(ctx context.Context, l launch, counter io.Writer) (status int, err error) {
	log, err := logtail.Open(s.logPath(l.spec.ID()), &s.secrets, func(string) {})
	if err != nil {
		return 0, err
	}
	defer log.Close()
	log.Copy = counter
	running, err := s.runtime.launch(ctx, l, log)
	if err != nil {
		return 0, err
	}
	s.program.Store(&running)
	defer s.program.Store(nil)
	select {
	case <-running.Done():
	case <-ctx.Done():
		return 0, errors.Join(context.Cause(ctx), running.Kill())
	}
	var ended interface{ ExitCode() int }
	if err := running.Err(); !errors.As(err, &ended) {
		return 0, err
	}
	log.Close()
	return ended.ExitCode(), log.Explain(running.Err())
}
