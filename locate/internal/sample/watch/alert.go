package watch

import (
	"os"
	"strconv"
	"time"

	"github.com/pinspot/pinspot/locate/internal/process/procfs"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/report"
)

// Alert is one loop of one process, laid out as Suricata's EVE log lays out an alert. Its strings
// come from the process and are not trusted. Fields may be added, never changed or removed.
type Alert struct {
	Timestamp string    `json:"timestamp"`
	EventType string    `json:"event_type"`
	Host      string    `json:"host,omitempty"`
	Signature Signature `json:"alert"`
	Process

	Kind     string          `json:"kind"`
	Loop     Loop            `json:"loop"`
	Targets  []report.Target `json:"targets"`
	Evidence []string        `json:"evidence"`
}

// Signature is the part of an alert by which readers of EVE sort it.
type Signature struct {
	Action   string `json:"action"`
	Group    int    `json:"gid"`
	ID       int    `json:"signature_id"`
	Revision int    `json:"rev"`
	Message  string `json:"signature"`
	Category string `json:"category"`
	Severity int    `json:"severity"`
}

// Process says who runs the loop.
type Process struct {
	PID        int      `json:"pid"`
	Executable string   `json:"executable"`
	Command    []string `json:"command,omitempty"`
	ParentPID  int      `json:"ppid,omitempty"`
	UID        *int     `json:"uid,omitempty"`
	Cgroup     string   `json:"cgroup,omitempty"`
}

// Loop says where it is.
type Loop struct {
	Function string `json:"function"`
	report.Location
	CallPath []string `json:"call_path"`
}

var signatureIDs = map[profile.Technique]int{
	profile.FlushReload: 9_100_001,
	profile.FlushFlush:  9_100_002,
	profile.PrimeProbe:  9_100_003,
	profile.EvictReload: 9_100_004,
	profile.Hammer:      9_100_005,
}

const eveTime = "2006-01-02T15:04:05.000000-0700"

func describe(pid int) Process {
	status, _ := procfs.Host.Status(pid) // what a process that has just ended lacks is left out
	p := Process{
		PID: pid, Executable: procfs.Host.Executable(pid), Command: procfs.Host.Command(pid), ParentPID: status.Parent, Cgroup: procfs.Host.Cgroup(pid),
	}
	if uid, err := strconv.Atoi(procfs.Host.Field(pid, "Uid")); err == nil {
		p.UID = &uid
	}
	return p
}

func newAlert(process Process, finding *report.Finding) *Alert {
	host, _ := os.Hostname() // the field is optional
	alert := &Alert{
		Timestamp: time.Now().Format(eveTime), EventType: "alert", Host: host, Process: process,
		Signature: Signature{
			Action: "allowed", Group: 1, ID: signatureIDs[profile.Technique(finding.Kind)], Revision: 1,
			Message: "PINSPOT " + finding.Title() + " loop", Category: "Cache side-channel attack", Severity: 1,
		},
		Kind: finding.Kind, Loop: Loop{Function: finding.Function, Location: finding.Location}, Targets: finding.Targets, Evidence: finding.Evidence,
	}
	for _, step := range finding.CallPath {
		alert.Loop.CallPath = append(alert.Loop.CallPath, step.String())
	}
	return alert
}
