package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

func address(text string) string { return string(netip.MustParseAddr(text).AsSlice()) }

func TestLists(t *testing.T) {
	inJSON := func(format Format, key string) Declaration {
		return Declaration{Type: String, Format: format, ValueKey: key}
	}
	for _, c := range []struct {
		Declaration
		list, has, lacks, damage string
	}{
		{Declaration{Type: String}, "# names\r\n\r\n \"YWJj\",note \r\n,,\r\n", "abc", "ab", ""},
		{Declaration{Type: String}, "YWJj\nplain.example\nx\n", "abc", "plain.example", "line 2 is not a string in base64, and 1 more"},
		{Declaration{Type: MD5}, strings.Repeat("4A", 16) + "\n4a4a\n", strings.Repeat("J", 16), "JJ", "line 2 is not an MD5"},
		{Declaration{Type: IP}, "::ffff:192.0.2.1\n", address("192.0.2.1"), address("192.0.2.2"), ""},
		{Declaration{Type: IP}, "192.0.2.1\n", address("::ffff:192.0.2.1"), address("::192.0.2.1"), ""},
		{Declaration{Type: IPv4}, "192.0.2.1\n2001:db8::1\n", address("192.0.2.1"), address("2001:db8::1"), "line 2 is not an IPv4"},
		{Declaration{Type: String, Scored: true}, "YWJj,1\nYWI=,-1\n", "abc", "ab", "line 2 has no score"},
		{inJSON(JSONLines, "a.b"), `{"a":{"b":"x"}}` + "\n" + `{"a":{"b":7}}`, "x", "7", "line 2 is no JSON object with a string"},
		{inJSON(JSON, "a.b"), `[{"a.b":"x"}, null]`, "x", "y", "entry 2 is no JSON object"},
		{inJSON(JSON, "a"), "[\n{\"a\":\"x\"},\n]", "", "x", "line 3 is not JSON"},
		{inJSON(JSON, "a"), `{"a":"x"}`, "", "x", "has no array"},
	} {
		set, err := Load(c.Declaration, []byte(c.list))
		_, has := set.Find([]byte(c.has), false)
		_, hasOther := set.Find([]byte(c.lacks), false)
		if has != (c.has != "") || hasOther || (err == nil) != (c.damage == "") || !strings.Contains(fmt.Sprint(err), c.damage) {
			t.Errorf("%q: has %t and %t, with %v", c.list, has, hasOther, err)
		}
	}
}

func TestTheFirstEntryAndTheLongestDomainHold(t *testing.T) {
	const list = `{"d":".example","n":1}` + "\n" + `{"d":".a.example","n":2}` + "\n" + `{"d":".a.example","n":3}`
	set, _ := Load(Declaration{Type: String, Format: JSONLines, ValueKey: "d", RemoveKey: true}, []byte(list))
	for name, want := range map[string]string{"x.a.example": `{"n":2}`, ".a.example": `{"n":2}`, "xa.example": `{"n":1}`} {
		if entry, ok := set.Find([]byte(name), true); !ok || set.Context(entry) != want {
			t.Errorf("%s has %s, not %s", name, set.Context(entry), want)
		}
	}
}

func open(t *testing.T, folder string, d Declaration) (*Store, *Changing, error) {
	t.Helper()
	set, _ := Load(d, nil)
	store := NewStore(folder, new(limit.Hits))
	err := store.Open(set)
	return store, store.Of(set), err
}

func TestAFullSetDropsItsOldestAndCountsThat(t *testing.T) {
	store, set, _ := open(t, "", Declaration{Type: String, Memcap: ParseMemcap("8kb")})
	for i := range 1000 {
		set.Add(fmt.Append(nil, i))
	}
	if set.size > 8<<10 || set.Has([]byte("0"), false) || !set.Has([]byte("999"), false) || store.hits[limit.TrackedEntries] == 0 {
		t.Errorf("it holds %d bytes, with the hits %v", set.size, store.hits)
	}
}

func TestDamagedStateIsRefusedAndKept(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, Subfolder, "a")
	if err := errors.Join(os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("not base64"), 0o600)); err != nil {
		t.Fatal(err)
	}
	store, _, err := open(t, folder, Declaration{Type: String, State: "a"})
	saveErr := store.Save()
	if kept, _ := os.ReadFile(path); !strings.Contains(fmt.Sprint(err), "line 1") || saveErr != nil || string(kept) != "not base64" {
		t.Errorf("%v, %v, and the file has %q", err, saveErr, kept)
	}
}

func TestNoLinkLeadsASetOutOfItsFolder(t *testing.T) {
	folder, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(folder, Subfolder)); err != nil {
		t.Fatal(err)
	}
	store, _, _ := open(t, folder, Declaration{Type: String, Save: "a"})
	err := store.Save()
	if written, _ := os.ReadDir(outside); err == nil || len(written) > 0 {
		t.Error(err, written)
	}
}

func TestReputationIsThatOfTheSmallestNetwork(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	host := func() netip.Addr {
		return netip.AddrFrom4([4]byte{10, 0, byte(random.IntN(4)), byte(random.IntN(256))})
	}
	scores := map[netip.Prefix]uint8{}
	var list []byte
	for range 100 {
		network, score := netip.PrefixFrom(host(), 24+random.IntN(9)), uint8(random.IntN(128))
		scores[network.Masked()] = score
		list = fmt.Appendf(list, "%s,1,%d\r\n::/0,1,5\n%s,2,0\n", network, score, host())
	}
	r, _ := NewReputation(nil)
	if err := r.Add(list); err != nil {
		t.Fatal(err)
	}
	for range 1000 {
		h, bits, want := host(), -1, uint8(0)
		for network, score := range scores {
			if network.Contains(h) && network.Bits() > bits {
				bits, want = network.Bits(), score
			}
		}
		if got, isListed := r.Of(h, 1); got != want || isListed != (bits >= 0) {
			t.Fatalf("%s has %d, not %d", h, got, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add([]byte("YWJj,7\n192.0.2.1,2\n"), uint8(0), uint8(0), "a")
	f.Add([]byte(`[{"a":{"b":"x"},"c":1}]`), uint8(0), uint8(JSON), "a.b")
	f.Add([]byte(`{"a":"::1"}`), uint8(4), uint8(JSONLines), "a")
	f.Fuzz(func(t *testing.T, list []byte, kind, format uint8, key string) {
		d := Declaration{Type: 1 + Type(kind)%IP, Format: Format(format % 3), ValueKey: key, RemoveKey: true, Scored: format == 3}
		d.Name = "a"
		if d.Check() != nil {
			return
		}
		set, _ := Load(d, list)
		for key := range set.entries {
			entry, isFound := set.Find([]byte(key), true)
			again, _ := d.Type.appendKey(nil, d.Type.appendText(nil, []byte(key)))
			if !isFound || string(again) != key || d.Format != 0 && !json.Valid([]byte(set.Context(entry))) {
				t.Errorf("%q is found: %t, is saved as %q, and has the context %q", key, isFound, again, set.Context(entry))
			}
		}
	})
}

func FuzzReputation(f *testing.F) {
	f.Add([]byte("1,Bad,Known bad\n"), []byte("192.0.2.0/24,1,10\n2001:db8::1,1,127\n"))
	f.Fuzz(func(t *testing.T, categories, list []byte) {
		r, _ := NewReputation(categories)
		if err := r.Add(list); (err != nil) != r.IsDamaged {
			t.Error(err)
		}
		for n := range r.scores {
			host := netip.AddrFrom16(n.address)
			if n.isIPv4 {
				host = host.Unmap()
			}
			if _, isListed := r.Of(host, n.category); !isListed {
				t.Errorf("%s is lost", host)
			}
		}
	})
}
