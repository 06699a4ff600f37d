package feed

import (
	"cmp"
	"slices"
	"strings"
)

func isMISPAttribute(object jsonObject) bool {
	return object.has("value") && object.has("type") && (object.has("to_ids") || object.has("category") && object.has("event_id"))
}

// isMISPEvent also recognises an object of an event, and the answer to a search for attributes.
func isMISPEvent(object jsonObject) bool {
	return slices.ContainsFunc(object, func(member jsonMember) bool {
		return member.key == "Attribute" || member.key == "Object" && member.value.isArray()
	}) || object.has("info") && (object.has("Orgc") || object.has("threat_level_id"))
}

func isMISPManifest(value jsonValue) bool {
	object := value.object()
	return len(object) > 0 && isUUID(object[0].key)
}

// addMISPEvent leaves out related events, proposals and galaxies, which are not this event's word.
func (d *document) addMISPEvent(event jsonObject, label string) {
	d.hasStrings = d.hasStrings || event.has("info")
	label = clip(cmp.Or(event.text("info"), label, mispTag(event)))
	for _, member := range event {
		switch member.key {
		case "Attribute":
			d.addMISPAttributes(member.value, label, event.text("deleted"))
		case "Object":
			for element := range member.value.elements() {
				object := element.object()
				d.addMISPAttributes(object.get("Attribute"), label, object.text("deleted"))
			}
		}
	}
}

func (d *document) addMISPAttributes(list jsonValue, label, deleted string) {
	for element := range list.elements() {
		if element.isObject() {
			d.seek(element)
			d.addMISPAttribute(element.object(), label, deleted)
		}
	}
}

func (d *document) addMISPAttribute(object jsonObject, event, deleted string) {
	if !isTrue(deleted) {
		deleted = object.text("deleted")
	}
	event = cmp.Or(event, object.get("Event").object().text("info"))
	comment := object.text("comment")
	var label string
	switch {
	case d.options.LabelColumn != "" && object.has(d.options.LabelColumn):
		label = object.text(d.options.LabelColumn)
	case event != "" && comment != "":
		label = event + ": " + comment
	default:
		label = cmp.Or(event, comment, mispTag(object))
	}
	d.addAttribute(attribute{kind: object.text("type"), value: object.text("value"), toIDs: object.text("to_ids"), deleted: deleted}, label)
}

// mispTag returns the first tag that says more than who may see the data.
func mispTag(object jsonObject) string {
	for tag := range object.get("Tag").elements() {
		name := tag.object().text("name")
		prefix, _, _ := strings.Cut(strings.ToLower(name), ":")
		if name != "" && prefix != "tlp" && prefix != "pap" {
			return name
		}
	}
	return ""
}
