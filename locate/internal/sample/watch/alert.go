package watch

import (
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/pinspot/pinspot/locate/internal/process/procfs"
	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/report"
)

const eveTime = "2006-01-02T15:04:05.000000-0700"

// Suricata's rules give these to what is surely hostile, and to what may be.
const (
	attackSeverity     = 1
	suspiciousSeverity = 3
)

func describe(pid int) report.Process {
	status, _ := procfs.Host.Status(pid) // what a process that has just ended lacks is left out
	p := report.Process{
		PID:        pid,
		Executable: procfs.Host.Executable(pid),
		Command:    procfs.Host.Command(pid),
		ParentPID:  status.Parent,
		Cgroup:     procfs.Host.Cgroup(pid),
	}
	if uid, err := strconv.Atoi(procfs.Host.Field(pid, "Uid")); err == nil {
		p.UID = &uid
	}
	return p
}

func newAlert(process report.Process, finding *report.Finding) (*report.Alert, error) {
	sid, ok := technique.Kind(finding.Kind).WatchSID()
	if !ok {
		return nil, fmt.Errorf("process %d: %s in %s has no signature id", process.PID, finding.Title(), finding.Where())
	}
	host, _ := os.Hostname() // the field is optional
	alert := &report.Alert{
		Timestamp: time.Now().Format(eveTime),
		EventType: "alert",
		Host:      host,
		Signature: report.AlertSignature{
			Action:   "allowed",
			Group:    1,
			ID:       int(sid),
			Revision: 1,
			Message:  "PINSPOT " + finding.Title() + " loop",
			Category: "Cache side-channel attack",
			Severity: attackSeverity,
		},
		Process:     process,
		Verdict:     report.Attack,
		Kind:        finding.Kind,
		Loop:        report.AlertLoop{Function: finding.Function, Location: finding.Location},
		Targets:     finding.Targets,
		Evidence:    finding.Evidence,
		Calibration: finding.Calibration,
	}
	if finding.InnocentReading != "" {
		alert.Verdict = report.Suspicious
		alert.InnocentReading = finding.InnocentReading
		alert.Signature.Message = "PINSPOT Suspicious loop: " + finding.Title()
		alert.Signature.Category = "Possible cache side-channel attack"
		alert.Signature.Severity = suspiciousSeverity
	}
	for _, step := range finding.CallPath {
		alert.Loop.CallPath = append(alert.Loop.CallPath, step.String())
	}
	return alert, nil
}
