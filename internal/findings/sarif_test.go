package findings

import _ "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
