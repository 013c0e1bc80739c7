package docker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"
)

const (
	cacheLabel = "icetrial.cache"
	runLabel   = "icetrial.run"
)

// Owner says whose a container, volume or network is. An empty Run stands for all of the cache's runs.
type Owner struct{ Cache, Run string }

func (o Owner) labels() map[string]string {
	return map[string]string{cacheLabel: o.Cache, runLabel: o.Run}
}

func (o Owner) filters() client.Filters {
	filters := client.Filters{}.Add("label", cacheLabel+"="+o.Cache)
	if o.Run != "" {
		filters.Add("label", runLabel+"="+o.Run)
	}
	return filters
}

// Resource is something that icetrial made in the engine.
type Resource struct {
	Kind, Name, Run string
	Remove          func() error
}

func resource(kind, name string, labels map[string]string, remove func(context.Context) error) Resource {
	return Resource{Kind: kind, Name: name, Run: labels[runLabel], Remove: func() error {
		ctx, cancel := context.WithTimeout(context.Background(), callLimit)
		defer cancel()
		for {
			err := remove(ctx)
			switch {
			case err == nil || errdefs.IsNotFound(err):
				return nil
			case kind != "container" || !errdefs.IsConflict(err):
				return err
			}
			// The engine is already removing it, and what it uses is free only afterwards.
			time.Sleep(50 * time.Millisecond)
		}
	}}
}

func (d *Daemon) container(id, name string, labels map[string]string) Resource {
	return resource("container", name, labels, func(ctx context.Context) error {
		_, err := d.api.ContainerRemove(ctx, id, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
		return err
	})
}

// Resources returns the owner's containers, volumes and networks, in the order in which to remove them.
func (d *Daemon) Resources(ctx context.Context, owner Owner) ([]Resource, error) {
	var found []Resource
	containers, containersErr := d.api.ContainerList(
		ctx,
		client.ContainerListOptions{All: true, Filters: owner.filters()},
	)
	for _, c := range containers.Items {
		found = append(found, d.container(c.ID, strings.TrimPrefix(strings.Join(c.Names, " "), "/"), c.Labels))
	}
	volumes, volumesErr := d.api.VolumeList(ctx, client.VolumeListOptions{Filters: owner.filters()})
	for _, v := range volumes.Items {
		found = append(found, resource("volume", v.Name, v.Labels, func(ctx context.Context) error {
			_, err := d.api.VolumeRemove(ctx, v.Name, client.VolumeRemoveOptions{})
			return err
		}))
	}
	networks, networksErr := d.api.NetworkList(ctx, client.NetworkListOptions{Filters: owner.filters()})
	for _, n := range networks.Items {
		found = append(found, resource("network", n.Name, n.Labels, func(ctx context.Context) error {
			_, err := d.api.NetworkRemove(ctx, n.ID, client.NetworkRemoveOptions{})
			return err
		}))
	}
	return found, errors.Join(containersErr, volumesErr, networksErr)
}

// RemoveRun removes all that a run made.
func (d *Daemon) RemoveRun(owner Owner) error {
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	resources, err := d.Resources(ctx, owner)
	for _, r := range resources {
		err = errors.Join(err, r.Remove())
	}
	return err
}

// CreateNetwork makes the run's own network, and returns its name.
func (d *Daemon) CreateNetwork(owner Owner) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	name := "icetrial-" + owner.Run
	_, err := d.api.NetworkCreate(ctx, name, client.NetworkCreateOptions{Driver: "bridge", Labels: owner.labels()})
	if err != nil {
		return "", fmt.Errorf("cannot create a Docker network: %w", err)
	}
	return name, nil
}
