package feed

import (
	"strings"
	"testing"
)

func TestPlainLists(t *testing.T) {
	for _, text := range []string{
		"bad.example\n10.1.1.1",
		"# domains\r\n\r\n  BAD[.]example \r\n; more\n// more\n10.1.1[.]1 # seen, twice; or so\n",
		"Weekly report\n\nIndicators\nbad.example\n,,\n10.1.1.1\n",
		"\"ioc\"\n\"bad.example\"\n\"10.1.1.1\"\n",
		"0.0.0.0 bad.example # hosts file\n10.1.1.1 ; SBL1\n",
		"127.0.0.1\tbad.example\n10.1.1.1/32\n",
		"127.0.0.1\tbad.example\n127.0.0.1\t10.1.1.1\n",
		"\u200bbad.example\u00a0\n'10.1.1.1\n",
	} {
		if got := read(text, Options{}); got != "bad.example | 10.1.1.1" {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestTables(t *testing.T) {
	for _, text := range []string{
		"indicator,label\nbad.example,A\n10.1.1.1,B",
		"bad.example,A\n10.1.1.1,B\n",
		"A;bad.example\nB;10.1.1.1\n",
		"Type\tIOC Value\tThreat\r\ndomain\tbad.example\tA\r\n\t\t\r\n\t10.1.1.1\tB\r\n",
		"sep=;\nValue;Description;Score\nbad.example;A;1,5\n10.1.1.1;B;2,5\n",
		"Indicators,,\nExported 2024-03-01,,\n,,\nindicator,label,\nbad.example,A,\n10.1.1.1,B,\n",
		"Indicators\nindicator,label\nbad.example,A\nindicator,label\n10.1.1.1,B\n",
		"####\n# feed, hourly\n# \"id\",\"ioc_value\",\"malware\"\n\"1\", \"bad.example\", \"A\"\n\"2\", \"10.1.1.1\", \"B\"\n# 2 rows\n",
		"domain,ip,family,notes\nbad.example,n/a,A,\"two\nlines\"\n-,10.1.1.1,B,a 5\" disk\n",
		"ioc,label\n\"=\"\"bad.example\"\"\",A\n=\"10.1.1.1\",B\n",
		";ioc;label\n;bad.example;A\n;10.1.1.1;B\n",
	} {
		if got := read(text, Options{}); got != "bad.example=A | 10.1.1.1=B" {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestChosenColumnsAndMessages(t *testing.T) {
	const table = "from,to,why\na.example,b.example,A\n"
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{table, Options{ValueColumn: "TO", LabelColumn: "why"}, "b.example=A"},
		{table, Options{ValueColumn: "2", LabelColumn: "3"}, "b.example=A"},
		{"a.example,b.example,A\n", Options{ValueColumn: "1"}, "a.example"},
		{"http://a.example/x,y\nb.example\nc d\n", Options{}, "http://a.example/x,y | b.example | c d"},
		{table, Options{}, `line 1: cannot tell which of the columns ["from" "to" "why"] holds the indicators: give its name or number with --ioc-column`},
		{table, Options{ValueColumn: "4"}, `line 1: no column "4" among ["from" "to" "why"]`},
		{table, Options{ValueColumn: "to", LabelColumn: "who"}, `line 1: no column "who" among ["from" "to" "why"]`},
		{"ioc,value\na.example,b.example\n", Options{}, `line 1: both "ioc" and "value" could hold the indicators: choose with --ioc-column`},
		{"ioc,label\na.example,\"A\nb.example,B\n", Options{}, `line 2: extraneous or missing " in quoted-field`},
		{"ioc,label\n,A\n,B\n", Options{}, `no value@2x2`},
		{"\n10.0.0.0/8\n", Options{}, "10.0.0.0/8"},
		{"1.23E+31\n", Options{}, `1.23E+31 | mangled@1`},
		{"a.example APT\n", Options{}, `a.example=APT | label guess@1`},
		{"Wert;Gruppe\na.example;A\n", Options{}, `a.example=A | header guess@1`},
		{"type,value\nhash,abc\n", Options{}, "abc=hash"},
		{"a\x00b", Options{}, errNotText.Error()},
	} {
		if got := read(c.text, c.options); got != c.want {
			t.Errorf("%q with %v\n got %s\nwant %s", c.text, c.options, got, c.want)
		}
	}
}

func TestOnlyColumnsOfIndicatorsAreTaken(t *testing.T) { check(t, tables) }
func TestTypedTables(t *testing.T)                     { check(t, typedTables) }

var tables = []example{
	{"Details,,Values\ntype,indicator,confidence\ndomain,a.example,90\n", "a.example"},
	{"Details,,Values\ntype,indicator,confidence\nmutex,Mutex1,90\n", "Mutex1"},
	{"Indicator,,Context\nvalue,type,comment\na.example,domain,A\n", "a.example=A"},
	{"IOC,,Details\nDomain,IP,Note\na.example,10.1.1.1,A\n", "a.example=A | 10.1.1.1=A"},
	{"Values,Who\nWert,Ziel\n90,a.example\n", "a.example=90 | header guess@2 | unfit column@1"},
	{"Indicator,,\nWert,Art,Gruppe\na.example,Domäne,A\n", "a.example | header guess@2"},
	{"ioc,label\nSomeMutex,A\na.example,B\n", "SomeMutex=A | a.example=B"},
	{"indicator,data\ndomain,a.example\nip,10.1.1.1\n", "a.example=domain | 10.1.1.1=ip | unfit column@1"},
	{"value,domain,ip\nhigh,a.example,10.1.1.1\n", "a.example | 10.1.1.1 | unfit column@1"},
	{"Indicator,Address\nFirst stage,10.1.1.1\n", "10.1.1.1=First stage | unfit column@1"},
	{"ioc,value\na.example,90\n", "a.example=90 | unfit column@1"},
	{"host,ip\nDESKTOP-1,10.1.1.1\n", "10.1.1.1 | unfit column@1"},
	{"domain,url\na.example,/gate.php\n", "a.example | /gate.php"},
	{"domain,c2\na.example,10.1.1.1\n", "a.example=10.1.1.1 | unread column@1"},
	{"value,seen\n90,2024-01-01\n", `line 1: the column "value" holds no indicators: choose one with --ioc-column`},
	{"type,value\nurl,/gate.php\nmutex,Mutex 1\nport,443\n", "/gate.php=url | Mutex 1=mutex | context@4"},
	{"value,reference\nGlobal\\M1,https://blog.example/a\n", `Global\M1=https://blog.example/a`},
	{"Weekly report\nBy the team\na.example,A\nb.example,B\nc.example,C\n", "a.example=A | b.example=B | c.example=C | header guess@1x2"},
	{"Ziel,Report,Name\na.example,https://blog.example/a,A\n", "a.example=A | header guess@1"},
	{"name,start_ip,end_ip\nA,192.0.2.1,192.0.2.9\n", "192.0.2.1-192.0.2.9=A"},
	{"start,end,target\n2024-01-01,2024-02-01,a.example\n", "a.example"},
	{"a.example,A,\nb.example,B,\n", "a.example=A | b.example=B"},
	{"#ip,ioc\n192.0.2.1,Possible C2 server\n", "192.0.2.1=Possible C2 server | unfit column@1"},
	{"a.example,Used by A,http://feed.example/a\nb.example,Used by B,http://feed.example/b\n", "a.example | b.example | unread column@1"},
	{"Mutex1\nhost\nMutex2\n", "Mutex1 | host | Mutex2"},
	{"Mutex1\nDomains\na.example\n", "a.example | header guess@1"},
	{md5 + ",a.exe\n", md5 + "=a.exe"},
	{"a.example, b.example, 192.0.2.1\n", "a.example | b.example | 192.0.2.1"},
	{"| IOC | Note |\n|---|---|\n| a.example | A |\n", "a.example=A"},
	{"ioc,label\n\"10.1.1.1, 10.1.1.2\",A\n10.1.1.3 (C2),B\nTotal,2\n", "10.1.1.1=A | 10.1.1.2=A | 10.1.1.3=B | no value@4"},
	{"# Listingdate,SHA1,Listingreason\n2024-01-01 10:00:00," + md5 + ",A\n", md5 + "=A"},
	{"# id,dateadded,url,threat,urlhaus_link\n\"1\",\"2024\",\"http://a.example/x\",\"A\",\"https://feed.example/1\"\n", "http://a.example/x=A"},
}

var typedTables = []example{
	{"type,value,to_ids\nip-dst|port,10.1.1.1|443,1\nfilename|md5,inv.exe|" + md5 + ",1\nport,443,0\ntext,online,0\n",
		"10.1.1.1:443 | inv.exe | " + md5 + " | to_ids@4x2"},
	{"uuid,event_id,category,type,value,comment,to_ids,event_info\n1,2,Net,domain,a.example,,TRUE,E\n1,2,Net,port,8080,,1,E\n" +
		"1,2,Net,yara,\"rule a {\ncondition: true }\",,1,E\n1,2,Net,link,https://blog.example/,,1,E\n1,2,Net,mutex,Mutex1,A,1,E\n",
		"a.example=E | Mutex1=A | context@3x2 | language@4"},
	{"type,value,to_ids\nsnort,\"\n" + strings.Repeat("alert ip any any -> any any (sid:1;)\n$TTL 1\n", sampleRows) + "\",1\ndomain,a.example,1\n", "a.example | language@2"},
	{"type,value\ndomain|ip,a.example|10.1.1.1\ntext,evil words\n", "a.example=domain|ip | 10.1.1.1=domain|ip | evil words=text"},
	{"#fields\tindicator\tindicator_type\tmeta.source\tmeta.desc\na.example\tIntel::DOMAIN\tS\t\"A\" b\nb.example/x\tIntel::URL\tS\t-\n" +
		"#fields\tindicator_type\tindicator\tmeta.whitelist\nIntel::ADDR\t10.1.1.1\tT\nIntel::SOFTWARE\tEvil/1.0 (x)\tF\n",
		`a.example="A" b | b.example/x=S | Evil/1.0 (x) | exception@5`},
	{"Our feed\n\"#fields\"\t\"indicator\"\t\"indicator_type\"\n\"a.example\"\t\"Intel::DOMAIN\"\n", "a.example | no value@1"},
	{"a.example\tIntel::DOMAIN\tS\n", "a.example=S"},
	{"#fields indicator indicator_type\na.example Intel::DOMAIN\n", "line 2: " + errZeekSpaces.Error()},
}
