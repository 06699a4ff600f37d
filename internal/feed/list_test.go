package feed

import (
	"strings"
	"testing"
)

func TestLists(t *testing.T)          { check(t, lists) }
func TestHostsFiles(t *testing.T)     { check(t, hostsFiles) }
func TestAdblock(t *testing.T)        { check(t, adblockLists) }
func TestConfigurations(t *testing.T) { check(t, configurations) }
func TestZones(t *testing.T)          { check(t, zones) }
func TestLoki(t *testing.T)           { check(t, lokiLists) }
func TestRefusals(t *testing.T)       { check(t, refusals) }

var lists = []example{
	// Free text stays whole.
	{"Global\\M1\n{1D24B7E2-869D}\nC:\\Program Files\\a b.exe\ncmd.exe /c whoami | findstr x\n!!!READ_ME!!!\n4625\n",
		`Global\M1 | {1D24B7E2-869D} | C:\Program Files\a b.exe | cmd.exe /c whoami | findstr x | !!!READ_ME!!! | 4625`},
	{"{1D24B7E2-869D}\n[2001:db8::1]\nrule of law\n", "{1D24B7E2-869D} | 2001:db8::1 | rule of law"},
	{"<script>\n\\\\.\\pipe\\a\n", `<script> | \\.\pipe\a`},
	{"http://a.example/My File.exe\n", "http://a.example/My File.exe"},

	{md5 + "  a, b.exe\n" + md5 + " *c.exe\n\\" + md5 + "  d\\\\e\n" + md5 + "  -\n", md5 + "=a, b.exe | " + md5 + "=c.exe | " + md5 + `=d\\e | ` + md5},
	{"SHA256 (a (1).exe) = " + md5 + "\nMD5(b)= " + md5 + "\n", md5 + "=a (1).exe | " + md5 + "=b"},
	{"d41d8cd98f00b204e9800998ecf8427e  empty\n", "d41d8cd98f00b204e9800998ecf8427e=empty | empty hash@1"},
	{"; DROP list\n192.0.2.0/24 ; SBL1\n", "192.0.2.0/24"},
	{"# netset\n0.0.0.0/8\n192.0.2.0/24\n10.1.1.1\n", "0.0.0.0/8 | 192.0.2.0/24 | 10.1.1.1 | bogon@2"},
	{"# IP\tnumber of lists\n192.0.2.1\t9\n", "192.0.2.1=9"},
	{"192.0.2.1 9\n192.0.2.2 Some bot\n192.0.2.3 - 192.0.2.9\n", "192.0.2.1 | 192.0.2.2=Some bot | 192.0.2.3 - 192.0.2.9"},
	{"Start\tEnd\tNetblock\tAttacks\tName\tCountry\temail\n192.000.002.000\t192.000.002.255\t24\t9\tA, B\tUS\tabuse@isp.example\n", "192.0.2.0/24"},
	{"192.0.2.1#4#2#Malicious Host#US#1.5,2.5#3\nb.example\nc.example\n192.0.2.2#4#2#Spam\n", "192.0.2.1=Malicious Host | b.example | c.example | 192.0.2.2=Spam"},
	{"64496 | isp.example | 192.0.2.1 | 2024-01-01 10:00:00 | ssh\n", "192.0.2.1 | context@1"},
	{"inv.exe|" + md5 + "\n192.0.2.1|443\na.example|192.0.2.2\n", "inv.exe | " + md5 + " | 192.0.2.1 | a.example | 192.0.2.2"},
	{"```json\n[\"a.example\"]\n```\n", "a.example"},
	{"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\na.example\n-----BEGIN PGP SIGNATURE-----\n\nAAAA\n-----END PGP SIGNATURE-----\n", "a.example"},
	{"# no entries today\n", "empty"},
	{"Some net:192.0.2.0-192.0.2.255\n", "192.0.2.0-192.0.2.255=Some net"},
	{"a.example b.example 192.0.2.1\n", "a.example | b.example | 192.0.2.1"},
	{"Our findings\n-----\n- a.example\n2. b.example\nC2 servers:\nIP: 192.0.2.1\nMD5 = " + md5 + "\nc.example\nHashes\n",
		"Our findings | a.example | b.example | 192.0.2.1 | " + md5 + " | c.example | title guess@1 | header guess@5x2"},
}

var hostsFiles = []example{
	{"127.0.0.1 localhost\n127.0.0.1 localhost.localdomain local\n255.255.255.255 broadcasthost\n::1 ip6-localhost ip6-loopback\n" +
		"fe80::1%lo0 localhost\nfe00::0 ip6-localnet\nff02::1 ip6-allnodes\n0.0.0.0 0.0.0.0\n0.0.0.0 a.example B.example#x\n::\tc.example # y\n",
		"a.example | b.example | c.example"},
	{"127.0.0.1\tlocalhost\n127.0.1.1\tmypc\n0\ta.example\n", "a.example | common@2"},
	{"192.0.2.53\ta.example\n192.0.2.53\tb.example\n", "a.example | b.example | sink guess@1x2"},
	{"10.0.0.53 a.example\n", "a.example | sink guess@1"},
	{"192.0.2.1 a.example\n192.0.2.2 b.example\n", "192.0.2.1 | a.example | 192.0.2.2 | b.example"},
}

var adblockLists = []example{
	{"||a.example^$all\n", "a.example"},
	{"[Adblock Plus 2.0]\n! Title: a, b\n!\n||a.example^\n||*.b.example^$third-party,script\n||c.example/x.exe^$all\n|http://d.example/y|\n" +
		"192.0.2.1\n0.0.0.0 e.example\n@@||good.example^\n||good.example^\nnews.example##.ad\n##.banner\n/ads[0-9]/\n||x.example/*/y\n-ad.gif\n" +
		"||cdn.example^$domain=f.example\n||g.example^\n@@||g.example^$domain=f.example\n||h.example^$badfilter\n||h.example^\n",
		"a.example | b.example | c.example/x.exe | http://d.example/y | 192.0.2.1 | e.example | g.example | exception@10x5 | not literal@12x5 | conditional@17"},
	{"! Title: list\na.example\n", "a.example"},
	{"Mutex1\n||a.example^$doc\n", "Mutex1 | a.example"},
}

var configurations = []example{
	{"address=/a.example/0.0.0.0\naddress=/.b.example/c.example/#\naddress=/c.example/::\nserver=/d.example/\nlocal=/e.example/\n" +
		"server=/corp.example/10.0.0.1\ncache-size=100\n", "a.example | b.example | c.example | d.example | e.example | exception@6 | not understood@7"},
	{"server:\n  local-zone: \"a.example.\" redirect\n  local-data: \"a.example. A 0.0.0.0\"\nlocal-zone: good.example transparent\n", "a.example | exception@4"},
	{"zone \"a.example\" { type master; file \"null.zone\"; };\n", "a.example"},
	{"/ip firewall address-list\nadd list=L comment=\"a b\" address=192.0.2.0/24\n", "192.0.2.0/24"},
	{"create bad hash:net\nadd bad 192.0.2.0/24\n", "192.0.2.0/24"},
	{"deny 192.0.2.1;\n-A INPUT -s 192.0.2.2/32 -j DROP\n", "192.0.2.1 | 192.0.2.2"},
}

var zones = []example{
	{"$TTL 30\n@ IN SOA ns.feed.example. admin.feed.example. (\n 1 ; serial\n 300 1800 604800 30 )\n  NS localhost.\n;\n" +
		"a.example CNAME . ; Loader\n*.a.example CNAME .\n*.b.example 300 IN CNAME rpz-drop.\ngood.example CNAME rpz-passthru.\n" +
		"24.0.2.0.192.rpz-ip CNAME .\n32.1.2.0.192.rpz-nsip CNAME .\n48.zz.db8.2001.rpz-ip CNAME .\nns.c.example.rpz-nsdname CNAME .\nd.example A 10.0.0.1\n AAAA ::1\n",
		"a.example=Loader | b.example | 192.0.2.0/24 | 192.0.2.1 | 2001:db8::/48 | ns.c.example | d.example | exception@10"},
	{"rpz.local. 60 IN SOA ns. admin. 1 2 3 4 5\nrpz.local. 60 IN NS ns.\na.example.rpz.local. 60 IN CNAME .\n$ORIGIN example.rpz.local.\nb CNAME .\n", "a.example | b.example"},
	{"$ORIGIN rpz.local.\n@ SOA ns. admin. 1 2 3 4 5\na.example CNAME *.\n$INCLUDE more\n", "a.example | not understood@4"},
	{"a.example CNAME .\n", "a.example"},
}

var lokiLists = []example{
	{strings.Repeat("a.example\n", sampleRows+1) + "192.0.2.1;65\n", strings.Repeat("a.example | ", sampleRows+1) + "192.0.2.1"},
	{"#\n# LOKI C2 IOCs\n#\n\n# Group A\na.example\n192.0.2.1;65\n# Group B\nb.example;Note\n", "a.example=Group A | 192.0.2.1=Group A | b.example=Note"},
	{md5 + ";\"A\" kit; x\n" + md5 + ";55;B\n" + md5 + ";tool.exe\n", md5 + `="A" kit; x | ` + md5 + "=B | " + md5 + "=tool.exe"},
	{`# Group A
\\a1\.sys;80
(TEMP|Tmp)\\b\.dll$;80
[Cc]:\\c.lnk;55
(?i)\\d1\.exe;60
C:\\e \(1\)\.exe;Report
\\f[0-9]{2}\.exe;80
\\Folder$;60
\\svchost\.exe;55;(?i)System32
\\good\.exe;-50
`, `\a1.sys=Group A | TEMP\b.dll=Group A | Tmp\b.dll=Group A | C:\c.lnk=Group A | c:\c.lnk=Group A | \d1.exe=Group A | C:\e (1).exe=Report | ` +
		"case@5 | exception@10 | not literal@7x2 | conditional@9"},
	{"path;note\n\\\\server\\share\\a.exe;A\n\\\\server\\share\\b.exe;A\n", `line 1: cannot tell which of the columns ["path" "note"] holds the indicators: give its name or number with --ioc-column`},
}

var refusals = []example{
	{"rule a\n{\n condition: true\n}\n", errYARA.Error()},
	{"/*\n A set\n*/\n// more\nimport \"pe\"\n", errYARA.Error()},
	{"private rule a : tag1 tag2 { condition: true }", errYARA.Error()},
	{"# rules\nalert tcp any any -> any 80 (msg:\"a\"; sid:1;)\n", errRules.Error()},
	{"alert http ( msg:\"a\"; sid:1; )\n", errRules.Error()},
	{"title: A\nlogsource:\n  product: x\ndetection:\n  condition: a\n", errSigma.Error()},
	{"\n<!DOCTYPE html>\n<html>", errHTML.Error()},
	{"404: Not Found", errStatus.Error()},
	{"version https://git-lfs.example/spec/v1\noid sha256:" + md5, errPointer.Error()},
	{"PINSPOT\x00\x01", errDatabase.Error()},
	{"\xd4\xc3\xb2\xa1\x02\x00", errCapture.Error()},
	{"\x7fELF\x02\x00", errProgram.Error()},
	{"%PDF-1.7\n", errDocument.Error()},
	{`<stix:STIX_Package xmlns:stix="x"></stix:STIX_Package>`, errSTIX1.Error()},
	{`<?xml version="1.0"?><response><Event/></response>`, errOtherXML.Error()},
}

func TestNoIndicatorIsSilentlyTakenForPartOfAText(t *testing.T) {
	const row = "Kit;55;0cc175b9c0f1b6a831c399e269772661"
	check(t, []example{
		{"# LOKI CUSTOM EVIL HASHES\n" + row + "\n", row + "=LOKI CUSTOM EVIL HASHES | hidden@2"},
		{"1,http://a.example/b,on\tline\n", "1,http://a.example/b,on\tline | hidden@1"},
		{`address="/a.example/0.0.0.0"`, "a.example"},
	})
}
