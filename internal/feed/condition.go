package feed

import "strings"

// A condition is one comparison of a STIX pattern or of an OpenIOC definition.
type condition struct {
	property  string // such as file:hashes.MD5 or FileItem/FileName
	value     string
	isLiteral bool // it holds where the value is found
	isPart    bool // of a conjunction
	line      int
}

// Properties are known by their last word.
var (
	// These identify a host, a file or a sender, whatever else is asked for with them.
	identifyingProperties = namesOf(`value md5 sha1 sha256 sha512 md5sum sha1sum sha256sum sha512sum servicedllmd5sum
		pathmd5sum remoteip destination ip ipv4address ipv6address dns recordname hostname uri url from sender`)
	// These are free text that is telling when it is all that is asked for.
	textProperties = namesOf(`name filename path fullpath filepath key keypath valuename text id subject commandline
		arguments requestvalue useragent host serialnumber certificatesubject accountlogin userid username
		servicename descriptivename servicedll dllname string devicename drivername originalfilename mutex pipe`)
)

func lastWord(property string) string {
	return normalName(property[strings.LastIndexAny(property, ":./")+1:])
}

// conjoin marks conditions as the parts of a conjunction.
func conjoin(conditions []condition) {
	for i := range conditions {
		conditions[i].isPart = true
	}
}

// addCondition takes what can accuse by itself. In "svchost.exe AND its hash", that is the hash.
func (p *parser) addCondition(c condition, label string) {
	word := lastWord(c.property)
	isNamed := identifyingProperties[word] || strings.Contains(c.property, "hashes.")
	identifies := isNamed && isSure([]byte(c.value))
	described := c.property + " " + c.value
	switch {
	case !c.isLiteral:
		p.noteText(isNotLiteral, described)
	case identifies:
		p.addText(c.value, label)
	case !isNamed && !textProperties[word] && !isSure([]byte(c.value)):
		p.noteText(isContext, described)
	case c.isPart:
		p.noteText(isConditional, described)
	default:
		p.addText(c.value, label)
	}
}
