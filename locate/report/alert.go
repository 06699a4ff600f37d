package report

// Alert is one attacking or suspicious loop of one process, laid out as Suricata's EVE log lays out an alert. Its
// strings come from the process and are not trusted.
type Alert struct {
	Timestamp string         `json:"timestamp"`      // when it was raised, in EVE's form of ISO 8601
	EventType string         `json:"event_type"`     // always "alert"
	Host      string         `json:"host,omitempty"` // the machine's name
	Signature AlertSignature `json:"alert"`          // by which readers of EVE sort it
	Process                  // that runs the loop

	Verdict  Verdict   `json:"verdict"`  // Attack or Suspicious
	Kind     string    `json:"kind"`     // as in Finding, and always of an attack
	Loop     AlertLoop `json:"loop"`     // where the loop is
	Targets  []Target  `json:"targets"`  // the lines that it watches
	Evidence []string  `json:"evidence"` // in whole sentences

	InnocentReading string `json:"innocent_reading,omitempty"` // what else a suspicious loop may be
	Calibration     bool   `json:"calibration,omitempty"`      // as in Finding
}

// AlertSignature is what the rule of an intrusion detector would say of an alert.
type AlertSignature struct {
	Action   string `json:"action"`       // always "allowed": no process is stopped
	Group    int    `json:"gid"`          // always 1
	ID       int    `json:"signature_id"` // one for each kind
	Revision int    `json:"rev"`          // of that id
	Message  string `json:"signature"`    // such as "PINSPOT Flush+Reload loop"
	Category string `json:"category"`     // one for each verdict
	Severity int    `json:"severity"`     // 1 for an attack, and 3 for a suspicious loop
}

// Process says who runs a loop. What a process that had just ended lacked is left out.
type Process struct {
	PID        int      `json:"pid"`               // in the watcher's namespace
	Executable string   `json:"executable"`        // the path of its program
	Command    []string `json:"command,omitempty"` // its arguments, as it shows them
	ParentPID  int      `json:"ppid,omitempty"`    // its parent's PID
	UID        *int     `json:"uid,omitempty"`     // its real user
	Cgroup     string   `json:"cgroup,omitempty"`  // as /proc/PID/cgroup names it
}

// AlertLoop says where the loop of an alert is.
type AlertLoop struct {
	Function string   `json:"function"` // whose source holds it
	Location          // of its statement and its header
	CallPath []string `json:"call_path"` // the functions and loops from the top down to itself
}
