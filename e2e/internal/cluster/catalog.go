package cluster

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
)

// Catalog is a running "opm serve" with one package.
type Catalog struct {
	Address, Package string
	// CSVs holds the name of each version, oldest first.
	CSVs []string
}

// ServeCatalog serves the bundle folders, each replacing the one before, until ctx ends. Unless they
// are inlined, each has an image, which the cluster unpacks from its folder.
func (c *Cluster) ServeCatalog(ctx context.Context, dirs []string, inline bool) (*Catalog, error) {
	id := freePort()
	catalog := &Catalog{}
	var config declcfg.DeclarativeConfig
	channel := declcfg.Channel{Schema: declcfg.SchemaChannel, Name: "stable"}
	for i, dir := range dirs {
		b, err := c.render(ctx, dir, inline)
		if err != nil {
			return nil, err
		}
		if !inline {
			b.Image = "bundles.invalid/" + id + ":" + string(rune('a'+i))
			c.images.Store(b.Image, dir)
		}
		entry := declcfg.ChannelEntry{Name: b.Name}
		if i > 0 {
			entry.Replaces = catalog.CSVs[i-1]
		}
		catalog.Package = b.Package
		catalog.CSVs = append(catalog.CSVs, b.Name)
		channel.Package = b.Package
		channel.Entries = append(channel.Entries, entry)
		config.Bundles = append(config.Bundles, b)
	}
	config.Channels = []declcfg.Channel{channel}
	config.Packages = []declcfg.Package{
		{Schema: declcfg.SchemaPackage, Name: catalog.Package, DefaultChannel: channel.Name},
	}

	var text bytes.Buffer
	dir := c.path("catalog-" + id)
	err := errors.Join(declcfg.WriteJSON(config, &text), os.Mkdir(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "index.json"), text.Bytes(), 0o600))
	if err != nil {
		return nil, err
	}
	return catalog, c.ServeFolder(ctx, dir, catalog)
}

// ServeFolder serves a file-based catalog until ctx ends, and sets its address.
func (c *Cluster) ServeFolder(ctx context.Context, dir string, catalog *Catalog) error {
	port := freePort()
	catalog.Address = "127.0.0.1:" + port
	err := c.serve(ctx, "opm-"+port, filepath.Join(c.programs.OLM, "opm"), "serve", dir, "--port="+port, "--pprof-addr=",
		"--termination-log="+os.DevNull)
	if err != nil {
		return err
	}
	return Eventually(ctx, time.Minute, func() error {
		conn, err := net.Dial("tcp", catalog.Address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// render has opm read a bundle. Dependencies are dropped, since the catalog has no other package.
func (c *Cluster) render(ctx context.Context, dir string, inline bool) (declcfg.Bundle, error) {
	out, err := c.opm(ctx, "render", dir)
	if err != nil {
		return declcfg.Bundle{}, err
	}
	config, err := declcfg.LoadReader(bytes.NewReader(out))
	if err != nil {
		return declcfg.Bundle{}, err
	}
	b := config.Bundles[0]
	b.Properties = slices.DeleteFunc(b.Properties, func(p property.Property) bool {
		keep := p.Type == property.TypePackage ||
			p.Type == property.TypeGVK ||
			(inline && p.Type == property.TypeBundleObject)
		return !keep
	})
	return b, nil
}
