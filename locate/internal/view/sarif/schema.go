package sarif

// The parts of the SARIF schema that a report fills in.
type (
	log struct {
		Schema  string `json:"$schema"`
		Version string `json:"version"`
		Runs    []run  `json:"runs"`
	}
	run struct {
		Tool        tool         `json:"tool"`
		Invocations []invocation `json:"invocations"`
		Results     []result     `json:"results"`
	}
	tool struct {
		Driver driver `json:"driver"`
	}
	driver struct {
		Name  string `json:"name"`
		Rules []rule `json:"rules"`
	}
	rule struct {
		ID               string     `json:"id"`
		ShortDescription message    `json:"shortDescription"`
		FullDescription  message    `json:"fullDescription"`
		Help             message    `json:"help"`
		Properties       properties `json:"properties"`
	}
	properties struct {
		Tags     []string `json:"tags"`
		Severity string   `json:"security-severity,omitempty"`
	}
	invocation struct {
		ExecutionSuccessful bool           `json:"executionSuccessful"`
		Notifications       []notification `json:"toolExecutionNotifications,omitempty"`
	}
	notification struct {
		Level   string  `json:"level"`
		Message message `json:"message"`
	}
	result struct {
		RuleID       string       `json:"ruleId"`
		RuleIndex    int          `json:"ruleIndex"`
		Level        string       `json:"level"`
		Message      message      `json:"message"`
		Locations    []location   `json:"locations"`
		Related      []location   `json:"relatedLocations,omitempty"`
		Fingerprints fingerprints `json:"partialFingerprints"`
	}
	fingerprints struct {
		LineHash string `json:"primaryLocationLineHash"`
		Loop     string `json:"pinspotLoop/v1,omitempty"`
	}
	message struct {
		Text string `json:"text"`
	}
	location struct {
		Physical physical  `json:"physicalLocation"`
		Logical  []logical `json:"logicalLocations,omitempty"`
	}
	physical struct {
		Artifact artifact `json:"artifactLocation"`
		Region   region   `json:"region"`
		Address  *address `json:"address,omitempty"`
	}
	artifact struct {
		URI string `json:"uri"`
	}
	region struct {
		StartLine int `json:"startLine"`
	}
	address struct {
		Absolute uint64 `json:"absoluteAddress"`
	}
	logical struct {
		Name string `json:"name"`
		Kind string `json:"kind"`
	}
)
