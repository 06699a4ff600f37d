package smb

import "strconv"

// nameOf returns the name of a number, or else its digits.
func nameOf[N uint16 | uint32](names map[N]string, number N) string {
	if name, ok := names[number]; ok {
		return name
	}
	return strconv.FormatUint(uint64(number), 10)
}

func (h *header) commandName() string {
	if h.version == 1 {
		return nameOf(command1Names, h.command)
	}
	return nameOf(command2Names, h.command)
}

func prefixed[N comparable](prefix string, names map[N]string) map[N]string {
	for number, name := range names {
		names[number] = prefix + name
	}
	return names
}

// The commands have the names of Suricata's log, which has a number for the others.
var (
	command1Names = prefixed("SMB1_COMMAND_", map[uint16]string{
		0x00: "CREATE_DIRECTORY", 0x01: "DELETE_DIRECTORY", 0x02: "OPEN", 0x03: "CREATE", 0x04: "CLOSE", 0x05: "FLUSH",
		0x06: "DELETE", 0x07: "RENAME", 0x08: "QUERY_INFORMATION", 0x09: "SET_INFORMATION", 0x0a: "READ", 0x0b: "WRITE",
		0x0c: "LOCK_BYTE_RANGE", 0x0d: "UNLOCK_BYTE_RANGE", 0x0e: "CREATE_TEMPORARY", 0x0f: "CREATE_NEW",
		0x10: "CHECK_DIRECTORY", 0x11: "PROCESS_EXIT", 0x12: "SEEK", 0x13: "LOCK_AND_READ", 0x14: "WRITE_AND_UNLOCK",
		0x24: "LOCKING_ANDX", 0x25: "TRANS", 0x2b: "ECHO", 0x2c: "WRITE_AND_CLOSE", 0x2d: "OPEN_ANDX", 0x2e: "READ_ANDX",
		0x2f: "WRITE_ANDX", 0x32: "TRANS2", 0x33: "TRANS2_SECONDARY", 0x34: "FIND_CLOSE2", 0x71: "TREE_DISCONNECT",
		0x72: "NEGOTIATE_PROTOCOL", 0x73: "SESSION_SETUP_ANDX", 0x74: "LOGOFF_ANDX", 0x75: "TREE_CONNECT_ANDX",
		0x80: "QUERY_INFO_DISK", 0xa0: "NT_TRANS", 0xa1: "NT_TRANS_SECONDARY", 0xa2: "NT_CREATE_ANDX", 0xa4: "NT_CANCEL",
	})
	command2Names = prefixed("SMB2_COMMAND_", map[uint16]string{
		0: "NEGOTIATE_PROTOCOL", 1: "SESSION_SETUP", 2: "SESSION_LOGOFF", 3: "TREE_CONNECT", 4: "TREE_DISCONNECT", 5: "CREATE",
		6: "CLOSE", 7: "FLUSH", 8: "READ", 9: "WRITE", 10: "LOCK", 11: "IOCTL", 12: "CANCEL", 13: "KEEPALIVE", 14: "FIND",
		15: "CHANGE_NOTIFY", 16: "GET_INFO", 17: "SET_INFO", 18: "OPLOCK_BREAK",
	})
)

var dialectNames = map[uint16]string{
	0x0202: "2.02", 0x0210: "2.10", 0x0222: "2.22", 0x0224: "2.24", 0x02ff: "2.??",
	0x0300: "3.00", 0x0302: "3.02", 0x0310: "3.10", 0x0311: "3.11",
}

func dialectName(dialect uint16) string { return nameOf(dialectNames, dialect) }

const pipeShare = 2

var shareTypeNames = map[uint64]string{1: "FILE", pipeShare: "PIPE", 3: "PRINT"}

var dispositionNames = prefixed("FILE_", map[uint32]string{
	0: "SUPERSEDE", 1: "OPEN", 2: "CREATE", 3: "OPEN_IF", 4: "OVERWRITE", 5: "OVERWRITE_IF",
})

// functionNames has the control codes of MS-SMB2, and those of MS-FSCC that clients send to a share.
var functionNames = prefixed("FSCTL_", map[uint32]string{
	0x060194: "DFS_GET_REFERRALS", 0x0601b0: "DFS_GET_REFERRALS_EX",
	0x09002c: "IS_PATHNAME_VALID", 0x09003c: "GET_COMPRESSION", 0x090060: "FILESYSTEM_GET_STATISTICS",
	0x090064: "GET_NTFS_VOLUME_DATA", 0x090073: "GET_RETRIEVAL_POINTERS", 0x09008f: "FIND_FILES_BY_SID",
	0x09009c: "GET_OBJECT_ID", 0x0900a0: "DELETE_OBJECT_ID", 0x0900a4: "SET_REPARSE_POINT", 0x0900a8: "GET_REPARSE_POINT",
	0x0900ac: "DELETE_REPARSE_POINT", 0x0900c0: "CREATE_OR_GET_OBJECT_ID", 0x0900c4: "SET_SPARSE", 0x0900d7: "SET_ENCRYPTION",
	0x0900eb: "READ_FILE_USN_DATA", 0x0900ef: "WRITE_USN_CLOSE_RECORD", 0x09027c: "GET_INTEGRITY_INFORMATION",
	0x090284: "QUERY_FILE_REGIONS", 0x090300: "QUERY_SHARED_VIRTUAL_DISK_SUPPORT", 0x090304: "SVHDX_SYNC_TUNNEL_REQUEST",
	0x090364: "SVHDX_ASYNC_TUNNEL_REQUEST", 0x0940cf: "QUERY_ALLOCATED_RANGES", 0x094264: "OFFLOAD_READ",
	0x0980c8: "SET_ZERO_DATA", 0x098208: "FILE_LEVEL_TRIM", 0x098268: "OFFLOAD_WRITE", 0x098344: "DUPLICATE_EXTENTS_TO_FILE",
	0x09c040: "SET_COMPRESSION", 0x09c280: "SET_INTEGRITY_INFORMATION",
	0x110018: "PIPE_WAIT", 0x11400c: "PIPE_PEEK", pipeTransceive: "PIPE_TRANSCEIVE",
	0x140078: "SRV_REQUEST_RESUME_KEY", 0x1401d4: "LMR_REQUEST_RESILIENCY", 0x1401fc: "QUERY_NETWORK_INTERFACE_INFO",
	0x140200: "VALIDATE_NEGOTIATE_INFO_224", 0x140204: "VALIDATE_NEGOTIATE_INFO", 0x144064: "SRV_ENUMERATE_SNAPSHOTS",
	0x1440f2: "SRV_COPYCHUNK", 0x1441bb: "SRV_READ_HASH", 0x1480f2: "SRV_COPYCHUNK_WRITE",
})
