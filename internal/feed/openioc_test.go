package feed

import (
	"strings"
	"testing"
)

func TestOpenIOC(t *testing.T) { check(t, openIOCFeeds) }

func item(attributes, search, content string) string {
	return `<IndicatorItem ` + attributes + `><Context search="` + search + `"/><Content>` + content + "</Content></IndicatorItem>\n"
}

const is = `condition="is"`

var openIOCFeeds = []example{
	{`<?xml version="1.0" encoding="us-ascii"?><ioc xmlns="urn:ioc"><short_description>A</short_description><definition><Indicator operator="OR">` +
		item(is, "FileItem/Md5sum", md5) +
		item(`condition="contains"`, "Network/URI", "/gate.php?a&amp;b") +
		item(`condition="isnot"`, "Network/DNS", "good.example") +
		item(is, "FileItem/SizeInBytes", "1024") +
		`<Indicator operator="AND">` + item(is, "FileItem/FileName", "svchost.exe") + item(is, "PortItem/remoteIP", "192.0.2.1") + `</Indicator>` +
		`<Indicator operator="AND">` + item(is, "ProcessItem/HandleList/Handle/Name", "Mutex1") + `</Indicator></Indicator></definition></ioc>`,
		md5 + "=A | /gate.php?a&b=A | 192.0.2.1=A | Mutex1=A | context@4 | not literal@3 | conditional@5"},
	{`<OpenIOC><metadata><short_description>B</short_description></metadata><criteria><Indicator operator="OR">` +
		item(is+` negate="false"`, "DnsEntryItem/Host", "a.example") +
		item(is+` negate="true"`, "DnsEntryItem/Host", "good.example") +
		item(`condition="matches"`, "FileItem/FileName", "a.*b") + `</Indicator></criteria></OpenIOC>`,
		"a.example=B | not literal@2x2"},
	{`<ioc><short_description>Event #1</short_description><description>C</description>` + item(`id="192.0.2.1"`, "RouteEntryItem/Destination", "") + `</ioc>`, "192.0.2.1=C"},
	{"<ioc>\n<definition>", "line 2: damaged XML: unexpected EOF"},
	{"<ioc>" + strings.Repeat("<a>", 1000), "line 1: " + errTooDeep.Error()},
}
