package anomaly

// The events of recognising a flow's protocol.
var (
	ProtocolMismatch   = define(Recognition, "APPLAYER_MISMATCH_PROTOCOL_BOTH_DIRECTIONS")
	ServerSpokeFirst   = define(Recognition, "APPLAYER_WRONG_DIRECTION_FIRST_DATA")
	OnlyOneDirection   = define(Recognition, "APPLAYER_DETECT_PROTOCOL_ONLY_ONE_DIRECTION")
	RecognitionSkipped = define(Recognition, "APPLAYER_PROTO_DETECTION_SKIPPED")
	NotSecuredAsAsked  = define(Recognition, "APPLAYER_NO_TLS_AFTER_STARTTLS")
	UnexpectedProtocol = define(Recognition, "APPLAYER_UNEXPECTED_PROTOCOL")
)
