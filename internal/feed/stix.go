package feed

import (
	"cmp"
	"strconv"
	"strings"
)

// isSTIXObject recognises what is in a bundle or an envelope, which themselves are walked as any JSON is.
func isSTIXObject(object jsonObject) bool {
	kind := stixType(object)
	return kind == "indicator" && object.has("pattern") || kind != "" && kind != "bundle" && strings.HasPrefix(object.text("id"), kind+"--")
}

// stixType takes anything with a STIX pattern for an indicator, as platforms' own exports leave out the type.
func stixType(object jsonObject) string {
	if object.has("pattern_type") || strings.HasPrefix(object.text("pattern"), "[") && strings.Contains(object.text("pattern"), ":") {
		return "indicator"
	}
	return strings.ToLower(object.text("type"))
}

// observedProperties name the property by which each type of observable is searched for.
var observedProperties = map[string]string{
	"ipv4-addr": "value", "ipv6-addr": "value", "domain-name": "value", "url": "value", "email-addr": "value",
	"hostname": "value", "x-opencti-hostname": "value", "mac-addr": "value", "mutex": "name", "file": "name",
	"windows-registry-key": "key", "user-agent": "value", "cryptocurrency-wallet": "value",
	"artifact": "", "x509-certificate": "",
}

// otherObservables say too little by themselves.
var otherObservables = wordsOf(`autonomous-system directory email-message network-traffic process software user-account`)

// A bundle is what the STIX objects of a file say of each other, by id.
type bundle struct {
	*document
	names     map[string]string
	indicated map[string]string // the id of what an indicator points to
	revoked   map[string]bool
	unflagged map[string]bool // observables that MISP exported without to_ids
	covered   map[string]bool // values on which an indicator has had its say
}

// addSTIX takes the indicators of the file, and then the observables that add to them.
func (d *document) addSTIX() {
	b := bundle{d, map[string]string{}, map[string]string{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	var indicators, observables []jsonValue
	for _, value := range d.stix {
		object := value.object()
		b.index(object)
		kind := stixType(object)
		_, isObservable := observedProperties[kind]
		switch {
		case kind == "indicator":
			indicators = append(indicators, value)
		case isObservable || otherObservables[kind] || kind == "observed-data":
			observables = append(observables, value)
		}
	}
	if len(observables) == 0 {
		b.covered = nil
	}
	for _, value := range indicators {
		d.seek(value)
		b.addIndicator(value.object())
	}
	for _, value := range observables {
		d.seek(value)
		b.addObserved(value.object())
	}
}

func (b bundle) index(object jsonObject) {
	id := object.text("id")
	if isTrue(object.text("revoked")) {
		b.revoked[id] = true
	}
	switch stixType(object) {
	case "malware", "tool", "campaign", "intrusion-set", "threat-actor", "infrastructure":
		b.names[id] = object.text("name")
	case "relationship":
		if object.text("relationship_type") == "indicates" && b.indicated[object.text("source_ref")] == "" {
			b.indicated[object.text("source_ref")] = object.text("target_ref")
		}
	case "observed-data":
		if isUnflagged(object) {
			for reference := range object.get("object_refs").elements() {
				b.unflagged[reference.text()] = true
			}
		}
	}
}

func isUnflagged(observation jsonObject) bool {
	labels := strings.ToLower(string(observation.get("labels")))
	return strings.Contains(labels, `"misp:`) && !strings.Contains(labels, `to_ids=\"true`)
}

func (b bundle) addIndicator(indicator jsonObject) {
	id, pattern := indicator.text("id"), indicator.text("pattern")
	if !strings.EqualFold(cmp.Or(indicator.text("pattern_type"), "stix"), "stix") {
		b.noteText(isOtherLanguage, pattern)
		return
	}
	conditions, err := parsePattern(pattern)
	if err != nil {
		b.noteText(isNotUnderstood, pattern)
		return
	}
	isBenign := strings.Contains(string(indicator.get("indicator_types"))+string(indicator.get("labels")), `"benign"`)
	label := b.labelOf(indicator)
	for _, c := range conditions {
		if b.covered != nil {
			b.covered[strings.ToLower(c.value)] = true
		}
		switch {
		case b.revoked[id] && (id != "" || isTrue(indicator.text("revoked"))):
			b.noteText(isWithdrawn, c.value)
		case isBenign && !b.options.IsAllowList:
			b.noteText(isException, c.value)
		default:
			b.addCondition(c, label)
		}
	}
}

// labelOf passes over a name that only repeats the pattern.
func (b bundle) labelOf(indicator jsonObject) string {
	if b.options.LabelColumn != "" && indicator.has(b.options.LabelColumn) {
		return fieldsOfObject(indicator).first(normalName(b.options.LabelColumn))
	}
	name := indicator.text("name")
	if isSure([]byte(name)) || name == indicator.text("pattern") {
		name = ""
	}
	label := cmp.Or(name, b.names[b.indicated[indicator.text("id")]], indicator.text("description"))
	if label == "" {
		return fieldsOfObject(indicator).first("label", "indicatortype")
	}
	return label
}

// addObserved takes an observable, or those that an observation of STIX 2.0 has inside it.
func (b bundle) addObserved(object jsonObject) {
	id := object.text("id")
	flags := attribute{deleted: strconv.FormatBool(b.revoked[id]), toIDs: strconv.FormatBool(!b.unflagged[id] && !isUnflagged(object))}
	if stixType(object) != "observed-data" {
		b.addObservable(object, flags)
	}
	for _, member := range object.get("objects").object() {
		b.addObservable(member.value.object(), flags)
	}
}

func (b bundle) addObservable(object jsonObject, flags attribute) {
	kind := stixType(object)
	var values []string
	for _, hash := range object.get("hashes").object() {
		values = append(values, hash.value.text())
	}
	if property := observedProperties[kind]; property != "" && len(values) == 0 {
		values = append(values, object.text(property))
	}
	if len(values) == 0 {
		b.noteText(isContext, kind)
	}
	for _, value := range values {
		flags.value = value
		if !b.covered[strings.ToLower(value)] && !b.skipFlagged(flags) {
			b.addHalf(value, cmp.Or(object.text("x_opencti_description"), object.text("description")))
		}
	}
}
