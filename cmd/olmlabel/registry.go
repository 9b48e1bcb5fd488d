package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/image"
)

// retryPause is a variable so that tests need not wait.
var retryPause = time.Second

// registryFlags adds opm's flags for reaching registries, and returns the client that they set up.
func registryFlags(cmd *cobra.Command) *image.Client {
	client := &image.Client{Pause: retryPause}
	cmd.Flags().BoolVar(&client.UseHTTP, "use-http", false, "reach registries over plain HTTP")
	cmd.Flags().BoolVar(&client.SkipTLSVerify, "skip-tls-verify", false, "accept any certificate from registries")
	return client
}
