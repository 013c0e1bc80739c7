package docker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strconv"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"

	"github.com/icetrial/icetrial/internal/stack/service"
)

// watchdog runs the script while a watcher reads standard input, which is the
// harness's connection. However the harness ends, that closes, the script is
// killed, and the engine removes the container.
const watchdog = `exec 3<&0
bash "$0" 3<&- &
script=$!
(read -r _ <&3; kill -KILL "$script") &
wait "$script"`

// Request describes a container that runs one bash script.
type Request struct {
	Owner          Owner
	Network, Alias string
	Image, Script  string
	Env            map[string]string
	// Files are copied to the folder Home.
	Home  string
	Files service.Files
	// Work is the script's folder. With KeepWork, the next container with this alias inherits it.
	Work     string
	KeepWork bool
	// Mounts are host folders that appear, read-only, at the same paths.
	Mounts []string
	// Port is published as HostPort, on loopback only.
	Port, HostPort int
	Output         io.Writer
	// Talk, if set, makes the container a sandbox, with no network and no privileges. Script is then a program that
	// ends
	// when its input does, and Talk is given its output and its input.
	Talk func(io.Reader, io.WriteCloser)
}

// Container is a container that has been started.
type Container struct {
	ID string

	daemon *Daemon
	remove func() error
	done   chan struct{}
	err    error
}

// Run starts a container.
func (d *Daemon) Run(ctx context.Context, r Request) (*Container, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// A request that was cut short could leave a container that appears after the clean-up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*callLimit)
	defer cancel()
	created, err := d.provider.CreateContainer(ctx, r.forTestcontainers())
	if err != nil {
		return nil, err
	}
	c := &Container{ID: created.GetContainerID(), daemon: d, done: make(chan struct{})}
	c.remove = d.container(c.ID, r.Alias, nil).Remove
	if err = c.connect(ctx, r); err == nil {
		err = created.Start(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, c.remove())
	}
	return c, nil
}

func (r Request) forTestcontainers() testcontainers.ContainerRequest {
	port := network.MustParsePort(strconv.Itoa(r.Port))
	name := r.Network + "-" + r.Alias
	request := testcontainers.ContainerRequest{
		Name:           name,
		Image:          r.Image,
		Entrypoint:     []string{"bash", "-c", watchdog},
		Cmd:            []string{r.Script},
		Env:            r.Env,
		Labels:         r.Owner.labels(),
		ExposedPorts:   []string{port.String()},
		Networks:       []string{r.Network},
		NetworkAliases: map[string][]string{r.Network: {r.Alias}},
		ConfigModifier: func(c *container.Config) {
			c.WorkingDir = r.Work
			c.OpenStdin, c.StdinOnce, c.AttachStdin = true, true, true
			c.Healthcheck = &container.HealthConfig{Test: []string{"NONE"}}
			if r.Talk != nil {
				c.Hostname = "localhost" // with no network, no other name has an address
			}
			if len(r.Mounts) > 0 || r.Talk != nil {
				// The base image's own user may not be able to read the host's files.
				c.User = "0:0"
			}
		},
		HostConfigModifier: func(h *container.HostConfig) {
			h.AutoRemove = true
			h.NetworkMode = container.NetworkMode(r.Network)
			h.SecurityOpt = []string{"no-new-privileges"}
			// The engine's own copy of the output would keep the secrets that ours hides.
			h.LogConfig = container.LogConfig{Type: "none"}
			h.PortBindings = network.PortMap{
				port: {{HostIP: netip.MustParseAddr("127.0.0.1"), HostPort: strconv.Itoa(r.HostPort)}},
			}
			for _, dir := range r.Mounts {
				h.Mounts = append(h.Mounts, mount.Mount{Type: mount.TypeBind, Source: dir, Target: dir, ReadOnly: true})
			}
			if r.Talk != nil {
				h.NetworkMode, h.PortBindings, h.CapDrop, h.PidsLimit = "none", nil, []string{"ALL"}, new(int64(4096))
			}
			if r.KeepWork {
				h.Mounts = append(
					h.Mounts,
					mount.Mount{
						Type:          mount.TypeVolume,
						Source:        name,
						Target:        r.Work,
						VolumeOptions: &mount.VolumeOptions{Labels: r.Owner.labels()},
					},
				)
			}
		},
	}
	if r.Talk != nil {
		request.Name, request.Entrypoint = "icetrial-"+r.Alias, []string{r.Script}
		request.Cmd, request.ExposedPorts, request.Networks, request.NetworkAliases = nil, nil, nil, nil
	}
	return request
}

// input is a container's standard input.
type input struct{ client.HijackedResponse }

func (i input) Write(p []byte) (int, error) { return i.Conn.Write(p) }
func (i input) Close() error                { return i.CloseWrite() }

// exitStatus is that of a container that failed.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }
func (s exitStatus) ExitCode() int { return int(s) }

// connect hands the container its files, and takes hold of its streams before it starts.
func (c *Container) connect(ctx context.Context, r Request) error {
	api := c.daemon.api
	files, err := archive(r.Home, r.Files, r.Work)
	if err != nil {
		return err
	}
	_, err = api.CopyToContainer(ctx, c.ID, client.CopyToContainerOptions{DestinationPath: "/", Content: files})
	if err != nil {
		return err
	}
	lasting := context.WithoutCancel(ctx)
	streams, err := api.ContainerAttach(lasting, c.ID,
		client.ContainerAttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		return err
	}
	exit := api.ContainerWait(lasting, c.ID, client.ContainerWaitOptions{Condition: container.WaitConditionNextExit})
	go func() {
		defer close(c.done)
		output := r.Output
		if r.Talk != nil {
			from, to := io.Pipe()
			talked := make(chan struct{})
			go func() {
				defer close(talked)
				r.Talk(from, input{streams.HijackedResponse})
				_, _ = io.Copy(io.Discard, from)
			}()
			defer func() { _ = to.Close(); <-talked }()
			output = to
		}
		_, _ = stdcopy.StdCopy(output, r.Output, streams.Reader)
		streams.Close()
		select {
		case c.err = <-exit.Error:
		case result := <-exit.Result:
			if result.StatusCode != 0 {
				c.err = exitStatus(result.StatusCode)
			}
		}
	}()
	return nil
}

// Done is closed once the container has ended and its output has been copied.
func (c *Container) Done() <-chan struct{} { return c.done }

// Err says how the container ended. Call it after Done.
func (c *Container) Err() error { return c.err }

// Kill ends and removes the container, and waits for both.
func (c *Container) Kill() error {
	if err := c.remove(); err != nil {
		return err
	}
	<-c.done
	return nil
}

// Freeze pauses the container.
func (c *Container) Freeze() error {
	_, err := c.daemon.api.ContainerPause(context.Background(), c.ID, client.ContainerPauseOptions{})
	return err
}

// Thaw undoes Freeze.
func (c *Container) Thaw() error {
	_, err := c.daemon.api.ContainerUnpause(context.Background(), c.ID, client.ContainerUnpauseOptions{})
	return err
}
