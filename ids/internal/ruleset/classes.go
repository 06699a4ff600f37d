package ruleset

import (
	"errors"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/rule"
)

type classes map[string]rule.Class

// addLine parses "config classification: name,description,priority".
func (c classes) addLine(line rule.Source) error {
	directive, entry, _ := strings.Cut(line.Text, ":")
	fields := strings.Split(entry, ",")
	priority, err := strconv.Atoi(strings.TrimSpace(fields[len(fields)-1]))
	if err != nil || len(fields) < 3 || !strings.EqualFold(strings.Join(strings.Fields(directive), " "), "config classification") {
		return errors.New(`a class is written "config classification: name,description,priority"`)
	}
	c.add(strings.ToLower(strings.TrimSpace(fields[0])), priority, strings.TrimSpace(strings.Join(fields[1:len(fields)-1], ",")))
	return nil
}

func (c classes) add(name string, priority int, description string) {
	c[name] = rule.Class{Description: description, Priority: priority}
}

// stockClasses returns the standard classes. Dashboards filter on these exact labels.
func stockClasses() classes {
	c := classes{}
	c.add("attempted-admin", 1, "Attempted Administrator Privilege Gain")
	c.add("attempted-user", 1, "Attempted User Privilege Gain")
	c.add("client-side-exploit", 1, "Known client side exploit attempt")
	c.add("command-and-control", 1, "Malware Command and Control Activity Detected")
	c.add("credential-theft", 1, "Successful Credential Theft Detected")
	c.add("domain-c2", 1, "Domain Observed Used for C2 Detected")
	c.add("exploit-kit", 1, "Exploit Kit Activity Detected")
	c.add("file-format", 1, "Known malicious file or file based exploit")
	c.add("inappropriate-content", 1, "Inappropriate Content was Detected")
	c.add("malware-cnc", 1, "Known malware command and control traffic")
	c.add("policy-violation", 1, "Potential Corporate Privacy Violation")
	c.add("shellcode-detect", 1, "Executable code was detected")
	c.add("successful-admin", 1, "Successful Administrator Privilege Gain")
	c.add("successful-user", 1, "Successful User Privilege Gain")
	c.add("targeted-activity", 1, "Targeted Malicious Activity was Detected")
	c.add("trojan-activity", 1, "A Network Trojan was detected")
	c.add("unsuccessful-user", 1, "Unsuccessful User Privilege Gain")
	c.add("web-application-attack", 1, "Web Application Attack")
	c.add("attempted-dos", 2, "Attempted Denial of Service")
	c.add("attempted-recon", 2, "Attempted Information Leak")
	c.add("bad-unknown", 2, "Potentially Bad Traffic")
	c.add("coin-mining", 2, "Crypto Currency Mining Activity Detected")
	c.add("default-login-attempt", 2, "Attempt to login by a default username and password")
	c.add("denial-of-service", 2, "Detection of a Denial of Service Attack")
	c.add("external-ip-check", 2, "Device Retrieving External IP Address Detected")
	c.add("misc-attack", 2, "Misc Attack")
	c.add("non-standard-protocol", 2, "Detection of a non-standard protocol or event")
	c.add("pup-activity", 2, "Possibly Unwanted Program Detected")
	c.add("rpc-portmap-decode", 2, "Decode of an RPC Query")
	c.add("sdf", 2, "Sensitive Data was Transmitted Across the Network")
	c.add("social-engineering", 2, "Possible Social Engineering Attempted")
	c.add("successful-dos", 2, "Denial of Service")
	c.add("successful-recon-largescale", 2, "Large Scale Information Leak")
	c.add("successful-recon-limited", 2, "Information Leak")
	c.add("suspicious-filename-detect", 2, "A suspicious filename was detected")
	c.add("suspicious-login", 2, "An attempted login using a suspicious username was detected")
	c.add("system-call-detect", 2, "A system call was detected")
	c.add("unusual-client-port-connection", 2, "A client was using an unusual port")
	c.add("web-application-activity", 2, "access to a potentially vulnerable web application")
	c.add("icmp-event", 3, "Generic ICMP event")
	c.add("misc-activity", 3, "Misc activity")
	c.add("network-scan", 3, "Detection of a Network Scan")
	c.add("not-suspicious", 3, "Not Suspicious Traffic")
	c.add("protocol-command-decode", 3, "Generic Protocol Command Decode")
	c.add("string-detect", 3, "A suspicious string was detected")
	c.add("unknown", 3, "Unknown Traffic")
	c.add("tcp-connection", 4, "A TCP connection was detected")
	return c
}
