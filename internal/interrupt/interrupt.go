// Package interrupt ends the program on a signal without leaving temporary files behind.
package interrupt

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// gate is held for reading by work that has temporary files, and for writing from the signal on.
var gate sync.RWMutex

// Postpone keeps a signal from ending the program until resume is called. It is for short work that removes its own
// temporary files, and must not be nested. After a signal it never returns.
func Postpone() (resume func()) {
	gate.RLock()
	return gate.RUnlock
}

// Watch handles the signals that ask a program to stop. Only main calls it: a library leaves signals to its user.
func Watch() {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		s := <-signals
		signal.Stop(signals) // a second signal ends the program at once
		gate.Lock()
		dieOf(s)
	}()
}

// dieOf lets the signal itself end the program, by which a shell knows to stop its loop too.
func dieOf(s os.Signal) {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second)
	}
	const bySignal = 128
	os.Exit(bySignal + int(s.(syscall.Signal)))
}
