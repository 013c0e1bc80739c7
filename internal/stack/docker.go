package stack

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	goruntime "runtime"
	"strconv"
	"strings"
	"sync"

	recipes "github.com/icetrial/icetrial/docker"
	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/stack/cache"
	"github.com/icetrial/icetrial/internal/stack/docker"
	"github.com/icetrial/icetrial/internal/stack/logtail"
	"github.com/icetrial/icetrial/internal/stack/service"
)

const (
	defaultBaseImage = "mambaorg/micromamba:2.3.2"
	// imagePrefix is where docker/Dockerfile installs.
	imagePrefix   = "/opt/icetrial"
	containerHome = "/icetrial"
	containerPort = 8080
)

// dockerRuntime runs each service in a container, on a network of the run's own.
type dockerRuntime struct {
	host    *processRuntime
	cache   *cache.Cache
	daemon  *docker.Daemon
	owner   docker.Owner
	network func() (string, error)
}

func newDockerRuntime(host *processRuntime, folder *cache.Cache, daemon *docker.Daemon) *dockerRuntime {
	d := &dockerRuntime{
		host:   host,
		cache:  folder,
		daemon: daemon,
		owner:  docker.Owner{Cache: cacheID(folder), Run: host.stack.run.ID},
	}
	// Made on first use, since building images needs none.
	d.network = sync.OnceValues(func() (string, error) { return daemon.CreateNetwork(d.owner) })
	host.stack.onClose(func() error { return daemon.RemoveRun(d.owner) })
	return d
}

// cacheID tells our containers from those of another user or machine that shares
// the engine. Whether their runs are live is known only to their own cache.
func cacheID(folder *cache.Cache) string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(host+"\x00"+folder.Dir)))
}

func baseImage(settings config.Docker) string { return cmp.Or(settings.BaseImage, defaultBaseImage) }

func imageName(spec Spec, settings config.Docker) (string, error) {
	key, err := spec.Service.Key(spec.Version)
	sum := sha256.Sum256([]byte(key + baseImage(settings)))
	return fmt.Sprintf("icetrial/%s:%s-%.6x", spec.Service.Name, strings.ReplaceAll(spec.Version, "+", "_"), sum), err
}

func (d *dockerRuntime) prepare(ctx context.Context, spec Spec, step func(string)) (artifact, error) {
	if spec.Config.Image != "" {
		return d.ownImage(ctx, spec, step)
	}
	settings := d.host.stack.options.Config.Docker
	name, err := imageName(spec, settings)
	if err != nil {
		return artifact{}, err
	}
	image, found, err := d.daemon.Find(ctx, name)
	if err == nil && !found {
		if d.mayMount(spec) {
			return d.mount(ctx, spec, step)
		}
		image, err = d.build(ctx, spec, name, step)
	}
	return artifact{prefix: prefixIn(spec, name), image: image.ID, digest: image.ID, script: service.StartFile}, err
}

// prefixIn returns the folder of a service's install in its image.
func prefixIn(spec Spec, image string) string {
	if !spec.beside {
		return imagePrefix
	}
	return imagePrefix + image[strings.LastIndex(image, "-"):]
}

func (d *dockerRuntime) mayMount(spec Spec) bool {
	if !d.host.stack.options.Config.Docker.MountInstalls || goruntime.GOOS != "linux" {
		return false
	}
	if cache.HasMicromamba() {
		return true
	}
	_, err := d.cache.Find(spec.Service, spec.Version)
	return err == nil
}

func (d *dockerRuntime) mount(ctx context.Context, spec Spec, step func(string)) (artifact, error) {
	base, err := d.daemon.Fetch(ctx, baseImage(d.host.stack.options.Config.Docker), step)
	if err != nil {
		return artifact{}, err
	}
	installed, err := d.host.prepare(ctx, spec, step)
	installed.image, installed.mounted = base.ID, true
	return installed, err
}

func (d *dockerRuntime) ownImage(ctx context.Context, spec Spec, step func(string)) (artifact, error) {
	image, err := d.daemon.Fetch(ctx, spec.Config.Image, step)
	if err != nil {
		return artifact{}, err
	}
	own := artifact{prefix: imagePrefix, image: image.ID, digest: image.ID, script: service.StartFile}
	switch {
	case image.Service == spec.Service.Name:
	case spec.Service.Has(service.ImageFile):
		own.script = service.ImageFile
	default:
		return artifact{}, fmt.Errorf(
			"the image %s does not derive from one that `icetrial prepare` built for %s, and %s has no %s to start any other",
			spec.Config.Image,
			spec.Service.Name,
			spec.Service.Origin,
			service.ImageFile,
		)
	}
	return own, nil
}

func (d *dockerRuntime) build(ctx context.Context, spec Spec, name string, step func(string)) (docker.Image, error) {
	stack := d.host.stack
	files, err := buildContext(spec, stack.options.Config.ExtraCA)
	if err != nil {
		return docker.Image{}, err
	}
	log, err := logtail.Open(stack.logPath(spec.ID()+".build"), &stack.secrets, cache.WatchSteps(step))
	if err != nil {
		return docker.Image{}, err
	}
	defer log.Close()
	step("building its image")
	image, err := d.daemon.Build(ctx, docker.Build{
		Name:    name,
		Service: spec.Service.Name,
		Files:   files,
		Args: map[string]string{
			"BASE_IMAGE":       baseImage(stack.options.Config.Docker),
			"ICETRIAL_VERSION": spec.Version,
			"ICETRIAL_PREFIX":  prefixIn(spec, name),
		},
		Network: stack.options.Config.Docker.BuildNetwork,
		Output:  log,
	})
	if err != nil && ctx.Err() == nil {
		return image, log.Explain(err)
	}
	return image, err
}

func buildContext(spec Spec, extraCA string) (service.Files, error) {
	files, err := spec.Service.Source("source")
	if err != nil {
		return nil, err
	}
	files["extra-ca.pem"] = nil
	for _, name := range []string{"Dockerfile", "recipe.sh"} {
		if files[name], err = recipes.Files.ReadFile(name); err != nil {
			return nil, err
		}
	}
	if extraCA != "" {
		files["extra-ca.pem"], err = os.ReadFile(extraCA)
	}
	return files, err
}

// alias is a host name on the run's network. Only the relay's must be known before it has a port.
func alias(l launch) string {
	if l.spec.Service.Name == relayName && l.spec.Service.Driver == "" {
		return relayName
	}
	return fmt.Sprintf("%s-%d", l.spec.Service.Name, l.port)
}

func (d *dockerRuntime) inside(l launch) string { return fmt.Sprintf("%s:%d", alias(l), containerPort) }

func (d *dockerRuntime) launch(ctx context.Context, l launch, log *logtail.Log) (instance, error) {
	if l.confined != nil {
		return d.launchConfined(ctx, l, log)
	}
	network, err := d.network()
	if err != nil {
		return nil, err
	}
	files, env, err := l.layout(containerHome)
	if err != nil {
		return nil, err
	}
	maps.Copy(env, map[string]string{"ICETRIAL_HOST": "0.0.0.0", "ICETRIAL_PORT": strconv.Itoa(containerPort)})
	request := docker.Request{
		Owner: d.owner, Network: network, Alias: alias(l),
		Image: l.artifact.image, Script: env["ICETRIAL_SOURCE"] + "/" + l.artifact.script, Env: env,
		Home: containerHome, Files: files, Work: env["ICETRIAL_WORK"], KeepWork: l.keepsData,
		Port: containerPort, HostPort: l.port, Output: log,
	}
	if l.artifact.mounted {
		request.Mounts = []string{l.artifact.prefix}
	}
	container, err := d.daemon.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	log.Note("started as container %.12s on %s", container.ID, loopback(l.port))
	return container, nil
}
