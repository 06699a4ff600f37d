package anomaly

func stream(name string) Event { return define(Stream, "stream."+name) }

// The events of a handshake, of three packets or split into four.
var (
	HandshakeAsyncWrongSeq          = stream("3whs_async_wrong_seq")
	HandshakeWrongAck               = stream("3whs_right_seq_wrong_ack_evasion")
	HandshakeSynAckInWrongDirection = stream("3whs_synack_in_wrong_direction")
	HandshakeSynAckOtherAck         = stream("3whs_synack_resend_with_diff_ack")
	HandshakeSynAckToServer         = stream("3whs_synack_toserver_on_syn_recv")
	HandshakeSynAckWithWrongAck     = stream("3whs_synack_with_wrong_ack")
	HandshakeSynAckFlood            = stream("3whs_synack_flood")
	FastOpenDataIgnored             = stream("3whs_synack_tfo_data_ignored")
	HandshakeSynOtherSeq            = stream("3whs_syn_resend_diff_seq_on_syn_recv")
	HandshakeSynToClient            = stream("3whs_syn_toclient_on_syn_recv")
	HandshakeSynFlood               = stream("3whs_syn_flood")
	HandshakeWrongSeqWrongAck       = stream("3whs_wrong_seq_wrong_ack")
	SplitSynAckWithWrongAck         = stream("4whs_synack_with_wrong_ack")
	SplitSynAckWithWrongSyn         = stream("4whs_synack_with_wrong_syn")
	SplitWrongSeq                   = stream("4whs_wrong_seq")
	SplitInvalidAck                 = stream("4whs_invalid_ack")
)

// The events of an open connection.
var (
	EstablishedOutOfWindow    = stream("est_packet_out_of_window")
	EstablishedBeforeLastAck  = stream("est_pkt_before_last_ack")
	EstablishedSynAckResend   = stream("est_synack_resend")
	EstablishedSynAckOtherAck = stream("est_synack_resend_with_diff_ack")
	EstablishedSynAckOtherSeq = stream("est_synack_resend_with_diff_seq")
	EstablishedSynAckToServer = stream("est_synack_toserver")
	EstablishedSynResend      = stream("est_syn_resend")
	EstablishedSynOtherSeq    = stream("est_syn_resend_diff_seq")
	EstablishedSynToClient    = stream("est_syn_toclient")
	EstablishedInvalidAck     = stream("est_invalid_ack")
	EstablishedAckProbeData   = stream("est_ack_zwp_data")
	ResetButNoSession         = stream("rst_but_no_session")
	InvalidTimestamp          = stream("pkt_invalid_timestamp")
	InvalidAck                = stream("pkt_invalid_ack")
	BrokenAck                 = stream("pkt_broken_ack")
	ResetInvalidAck           = stream("rst_invalid_ack")
	ResetWithData             = stream("rst_with_data")
	Retransmission            = stream("pkt_retransmission")
	SpuriousRetransmission    = stream("pkt_spurious_retransmission")
	BadWindowUpdate           = stream("pkt_bad_window_update")
	SuspectedResetInject      = stream("suspected_rst_inject")
)

// The events of its end.
var (
	CloseWaitAckOutOfWindow = stream("closewait_ack_out_of_window")
	CloseWaitFinOutOfWindow = stream("closewait_fin_out_of_window")
	CloseWaitBeforeLastAck  = stream("closewait_pkt_before_last_ack")
	CloseWaitInvalidAck     = stream("closewait_invalid_ack")
	FinInvalidAck           = stream("fin_invalid_ack")
	FinWait1AckWrongSeq     = stream("fin1_ack_wrong_seq")
	FinWait1FinWrongSeq     = stream("fin1_fin_wrong_seq")
	FinWait1InvalidAck      = stream("fin1_invalid_ack")
	FinWait2AckWrongSeq     = stream("fin2_ack_wrong_seq")
	FinWait2FinWrongSeq     = stream("fin2_fin_wrong_seq")
	FinWait2InvalidAck      = stream("fin2_invalid_ack")
	FinButNoSession         = stream("fin_but_no_session")
	FinOutOfWindow          = stream("fin_out_of_window")
	FinSyn                  = stream("fin_syn")
	LastAckAckWrongSeq      = stream("lastack_ack_wrong_seq")
	LastAckInvalidAck       = stream("lastack_invalid_ack")
	TimeWaitAckWrongSeq     = stream("timewait_ack_wrong_seq")
	TimeWaitInvalidAck      = stream("timewait_invalid_ack")
	ShutdownSynResend       = stream("shutdown_syn_resend")
)

// The events of reassembly.
var (
	ReassemblySeqGap               = stream("reassembly_seq_gap")
	ReassemblyOverlapDifferentData = stream("reassembly_overlap_different_data")
	ReassemblyDepthReached         = stream("reassembly_depth_reached")
	ReassemblyInsertLimit          = stream("reassembly_insert_limit")
	ReassemblyUrgentLimitReached   = stream("reassembly_urgent_oob_limit_reached")
)

var dormantInStream = []Event{
	stream("3whs_ack_in_wrong_dir"),
	stream("3whs_synack_resend_with_diff_seq"),
	stream("3whs_ack_data_inject"),
	stream("closing_ack_wrong_seq"),
	stream("closing_invalid_ack"),
	stream("wrong_thread"),
	stream("reassembly_segment_before_base_seq"),
	stream("reassembly_no_segment"),
	stream("reassembly_insert_memcap"),
	stream("reassembly_region_limit"),
	stream("reassembly_insert_invalid"),
	stream("reassembly_urgent_oob_not_kept"),
}
