package dns

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A Vocabulary is the buffers and events of one protocol that has this format of message.
type Vocabulary struct {
	asked      *app.Buffer            // the questions of a request
	owners     [noSection]*app.Buffer // the name of each entry
	inResponse *app.Buffer            // those, and the names in their data
	answered   *app.Buffer            // the names that a response adds to its question
	addresses  *app.Buffer
	message    *app.Buffer

	notRequest, notResponse, zFlagSet, invalidOpcode      *app.Event
	nameTooLong, infiniteLoop, tooManyLabels              *app.Event
	malformedData, invalidAuthorities, invalidAdditionals *app.Event
}

// NewVocabulary returns that of a protocol whose responses travel in some ways.
func NewVocabulary(protocol string, responses app.Ways) *Vocabulary {
	listed := func(name string, ways app.Ways) *app.Buffer {
		return &app.Buffer{Name: protocol + name, Ways: ways, Repeats: true, Listed: true}
	}
	observable := func(name string, holds app.Observable) *app.Buffer {
		return &app.Buffer{Name: protocol + name, Ways: app.BothWays, Repeats: true, Hidden: true, Holds: holds}
	}
	return &Vocabulary{
		asked: observable(".query", app.HostName),
		owners: [...]*app.Buffer{
			Questions:   listed(".queries.rrname", app.BothWays),
			Answers:     listed(".answers.rrname", app.BothWays),
			Authorities: listed(".authorities.rrname", app.BothWays),
			Additionals: listed(".additionals.rrname", app.BothWays),
		},
		inResponse: listed(".response.rrname", responses),
		answered:   observable(".answers.host", app.HostName),
		addresses:  observable(".answers.address", app.Address),
		message:    &app.Buffer{Name: protocol + ".message", Ways: app.BothWays, Hidden: true},

		notRequest:         &app.Event{Name: "not_request"},
		notResponse:        &app.Event{Name: "not_response"},
		zFlagSet:           &app.Event{Name: "z_flag_set"},
		invalidOpcode:      &app.Event{Name: "invalid_opcode"},
		nameTooLong:        &app.Event{Name: "name_too_long"},
		infiniteLoop:       &app.Event{Name: "infinite_loop"},
		tooManyLabels:      &app.Event{Name: "too_many_labels"},
		malformedData:      &app.Event{Name: "malformed_data"},
		invalidAuthorities: &app.Event{Name: "invalid_authorities"},
		invalidAdditionals: &app.Event{Name: "invalid_additionals"},
	}
}

// Buffers lists them all, for the protocol.
func (v *Vocabulary) Buffers() []*app.Buffer {
	return slices.Concat([]*app.Buffer{v.asked, v.message, v.inResponse, v.answered, v.addresses}, v.owners[:])
}

// Events does the same.
func (v *Vocabulary) Events() []*app.Event {
	return []*app.Event{
		v.zFlagSet, v.malformedData, v.notRequest, v.notResponse, v.invalidOpcode,
		v.nameTooLong, v.infiniteLoop, v.tooManyLabels, v.invalidAuthorities, v.invalidAdditionals,
	}
}

// MessageIn returns the message that Read has left in a transaction, or nil.
func (v *Vocabulary) MessageIn(view *app.View, dir app.Direction) Message {
	return view.Fields.Get(v.message, dir)
}

// wantsNames reports whether any are wanted beyond those that were asked for.
func (v *Vocabulary) wantsNames(wanted app.BufferSet) bool {
	for _, buffer := range &v.owners {
		if wanted.Has(buffer) {
			return true
		}
	}
	return wanted.Has(v.inResponse) || wanted.Has(v.answered)
}
