package rdp

// The names are those in Suricata's log.

var versionNames = map[uint32]string{
	0x80001: "v4", 0x80004: "v5", 0x80005: "v10.0", 0x80006: "v10.1", 0x80007: "v10.2", 0x80008: "v10.3", 0x80009: "v10.4",
	0x8000a: "v10.5", 0x8000b: "v10.6", 0x8000c: "v10.7",
}

var keyboardNames = map[uint32]string{1: "xt", 2: "ico", 3: "at", 4: "enhanced", 5: "1050", 6: "9140", 7: "jp"}

// capabilityNames goes by the number of the bit.
var capabilityNames = [...]string{
	0: "support_errinfo_pdf", 1: "want_32bpp_session", 2: "support_statusinfo_pdu", 3: "strong_asymmetric_keys",
	5: "valid_connection_type", 6: "support_monitor_layout_pdu", 7: "support_netchar_autodetect",
	8: "support_dynvc_gfx_protocol", 9: "support_dynamic_time_zone", 10: "support_heartbeat_pdu",
}

var buildNames = map[uint32]string{
	528: "Windows NT 3.1", 807: "Windows NT 3.5", 1057: "Windows NT 3.51", 1381: "Windows NT 4.0", 2195: "Windows 2000",
	2600: "Windows XP", 3790: "Windows Server 2003", 6000: "Windows Vista RTM", 6001: "Windows Vista SP1",
	6002: "Windows Vista SP2", 7600: "Windows 7 RTM", 7601: "Windows 7 SP1", 9200: "Windows 8", 9600: "Windows 8.1",
	10240: "Windows 10 TH1", 10586: "Windows 10 TH2", 14393: "Windows 10 RS1", 15063: "Windows 10 RS2",
	16299: "Windows 10 RS3", 17134: "Windows 10 RS4", 17763: "Windows 10 RS5",
}

// layoutNames has the usual keyboards, by the number of their locale in Windows.
var layoutNames = map[uint32]string{
	0x0401: "ar-SA", 0x0402: "bg-BG", 0x0403: "ca-ES", 0x0404: "zh-TW", 0x0405: "cs-CZ", 0x0406: "da-DK", 0x0407: "de-DE",
	0x0408: "el-GR", 0x0409: "en-US", 0x040a: "es-ES_tradnl", 0x040b: "fi-FI", 0x040c: "fr-FR", 0x040d: "he-IL",
	0x040e: "hu-HU", 0x040f: "is-IS", 0x0410: "it-IT", 0x0411: "ja-JP", 0x0412: "ko-KR", 0x0413: "nl-NL", 0x0414: "nb-NO",
	0x0415: "pl-PL", 0x0416: "pt-BR", 0x0417: "rm-CH", 0x0418: "ro-RO", 0x0419: "ru-RU", 0x041a: "hr-HR", 0x041b: "sk-SK",
	0x041c: "sq-AL", 0x041d: "sv-SE", 0x041e: "th-TH", 0x041f: "tr-TR", 0x0420: "ur-PK", 0x0421: "id-ID", 0x0422: "uk-UA",
	0x0423: "be-BY", 0x0424: "sl-SI", 0x0425: "et-EE", 0x0426: "lv-LV", 0x0427: "lt-LT", 0x0428: "tg-Cyrl-TJ",
	0x0429: "fa-IR", 0x042a: "vi-VN", 0x042b: "hy-AM", 0x042c: "az-Latn-AZ", 0x042d: "eu-ES", 0x042e: "hsb-DE",
	0x042f: "mk-MK", 0x0437: "ka-GE", 0x0438: "fo-FO", 0x0439: "hi-IN", 0x043a: "mt-MT", 0x043f: "kk-KZ", 0x0440: "ky-KG",
	0x0442: "tk-TM", 0x0444: "tt-RU", 0x0445: "bn-IN", 0x0449: "ta-IN", 0x0450: "mn-MN", 0x0452: "cy-GB", 0x0453: "km-KH",
	0x0454: "lo-LA", 0x0461: "ne-NP", 0x0804: "zh-CN", 0x0807: "de-CH", 0x0809: "en-GB", 0x080a: "es-MX", 0x080c: "fr-BE",
	0x0813: "nl-BE", 0x0816: "pt-PT", 0x081a: "sr-Latn-CS", 0x0843: "uz-Cyrl-UZ", 0x0c04: "zh-HK", 0x0c07: "de-AT",
	0x0c09: "en-AU", 0x0c0a: "es-ES", 0x0c0c: "fr-CA", 0x0c1a: "sr-Cyrl-CS", 0x1004: "zh-SG", 0x1009: "en-CA",
	0x100c: "fr-CH", 0x1409: "en-NZ", 0x1809: "en-IE", 0x4009: "en-IN",
}
