package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

// retryPause is a variable so that tests need not wait.
var retryPause = time.Second

// registryFlags adds the flags for reaching registries, and returns the client that they set up.
func registryFlags(cmd *cobra.Command) *image.Client {
	client := &image.Client{Pause: retryPause, Timeout: image.DefaultTimeout}
	client.Notify = func(text string) {
		stderrLock.Lock()
		defer stderrLock.Unlock()
		cmd.PrintErrln(finding.Printable(text))
	}
	cmd.Flags().BoolVar(&client.UseHTTP, "use-http", false,
		"allow plain HTTP to registries, which sends your password in the clear")
	cmd.Flags().BoolVar(&client.SkipTLSVerify, "skip-tls-verify", false, "accept any certificate from registries")
	cmd.Flags().BoolVar(&client.InsecurePolicy, "insecure-policy", false,
		"pull an image although policy.json rejects it or demands a signature")
	cmd.Flags().Var((*timeout)(&client.Timeout), "registry-timeout",
		"give up on a registry after this `time` without progress")
	return client
}

// timeout is a flag that takes a duration above zero.
type timeout time.Duration

func (t *timeout) String() string { return time.Duration(*t).String() }
func (t *timeout) Type() string   { return "duration" }

func (t *timeout) Set(value string) error {
	d, err := time.ParseDuration(value)
	if err != nil || d <= 0 {
		return errors.New("use a time such as 30s or 5m")
	}
	*t = timeout(d)
	return nil
}
