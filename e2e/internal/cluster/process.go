package cluster

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"
)

var lastPort atomic.Int32

// freePort can simply count, because nothing else runs in the network namespace.
func freePort() string { return strconv.Itoa(20000 + int(lastPort.Add(1))) }

func (c *Cluster) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{"KUBECONFIG=" + c.path("kubeconfig"), "HOME=" + c.dir, "TMPDIR=" + c.dir,
		"GOGC=400"} // the clusters are short of processors, not of memory
	return cmd
}

// serve runs a program until ctx ends, with its output in <name>.log. Like a kubelet it restarts one
// that exits, which OLM does on purpose once it has labelled everything.
func (c *Cluster) serve(ctx context.Context, name, program string, args ...string) error {
	log, err := os.Create(c.path(name + ".log"))
	if err != nil {
		return err
	}
	start := func() (*exec.Cmd, error) {
		cmd := c.command(ctx, program, args...)
		cmd.Stdout = log
		cmd.Stderr = log
		return cmd, cmd.Start()
	}
	cmd, err := start()
	if err != nil {
		return fmt.Errorf("starting %s: %w", name, err)
	}
	c.running.Go(func() {
		for err := error(nil); err == nil; cmd, err = start() {
			c.log.Printf("%s ended: %v", name, cmd.Wait())
			time.Sleep(200 * time.Millisecond)
		}
		_ = log.Close() // only the programs wrote to it
	})
	return nil
}

// opm runs opm to its end, and returns what it printed.
func (c *Cluster) opm(ctx context.Context, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := c.command(ctx, filepath.Join(c.programs.OLM, "opm"), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("opm %q: %w\n%s", args, err, &stderr)
	}
	return out, nil
}

// Eventually calls try until it returns nil. When time runs out it returns try's last error.
func Eventually(ctx context.Context, timeout time.Duration, try func() error) error {
	for deadline := time.Now().Add(timeout); ; time.Sleep(500 * time.Millisecond) {
		if err := try(); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
