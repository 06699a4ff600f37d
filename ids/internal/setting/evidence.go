package setting

import "github.com/pinspot/pinspot/ids/internal/limit"

// The settings of what is logged and kept.
var (
	// FileHashes adds all three hashes to what is logged of every file.
	FileHashes = &Setting{Key: "pinspot.file-hashes", Unit: Switch, Most: 1}

	// EncodedFileLimit holds for a compressed body or a mail that is wanted whole, both before and after it is unpacked.
	EncodedFileLimit = &Setting{Key: "pinspot.encoded-file-limit", Unit: Bytes, Stock: 64 << 20, Most: limit.LargestBody, ZeroIsMost: true}

	// FileQuota is how much a folder of stored files may hold.
	FileQuota = &Setting{Key: "pinspot.file-quota", Unit: Bytes, Stock: 10 << 30, Most: NoDepthLimit, ZeroIsMost: true}

	// LogMatch is off for a reader that takes no field beyond Suricata's.
	LogMatch = &Setting{Key: "pinspot.log-match", Unit: Switch, Stock: 1, Most: 1}

	// LivePast is how much live traffic is held, in case its flow alerts.
	LivePast = &Setting{Key: "pinspot.alert-pcap-memory", Unit: Bytes, Stock: 256 << 20, Least: 1 << 20, Most: largestMemory}

	// StatsInterval is the time between records of statistics on live traffic.
	StatsInterval = &Setting{Key: "stats.interval", Unit: Seconds, Stock: 8, Least: 1, Most: longestTimeout}
)

// Evidence lists them.
var Evidence = []*Setting{FileHashes, EncodedFileLimit, FileQuota, LogMatch, LivePast, StatsInterval}
