package branch

import (
	"encoding/binary"
	"math/bits"
)

// The masks and shifts in this file are those of each processor's instruction encodings.

// X86 returns the filter of CALL and JMP. It has state, since it leaves alone an opcode that lies within
// the operand of one that it has just passed over.
func X86() Filter {
	const size = 5
	var passed uint32 // bit n: an opcode n+1 bytes back was left alone
	isNear := func(topByte byte) bool { return topByte == 0 || topByte == 0xff }
	return func(data []byte, position uint32) (at int) {
		for at+size <= len(data) {
			if data[at]&0xfe != 0xe8 {
				passed = passed << 1 & 7
				at++
				continue
			}
			back := bits.Len32(passed)
			isShadowed := bits.OnesCount32(passed) > 1 || passed != 0 && isNear(data[at+4-back])
			if isShadowed || !isNear(data[at+4]) {
				passed = (passed<<1 | 1) & 7
				at++
				continue
			}
			next := position + uint32(at) + size
			target := binary.LittleEndian.Uint32(data[at+1:]) - next
			if passed != 0 && isNear(byte(target>>(24-8*back))) {
				target = (target ^ (1<<(32-8*back) - 1)) - next
			}
			binary.LittleEndian.PutUint32(data[at+1:], uint32(int32(target<<7)>>7))
			passed = 0
			at += size
		}
		return at
	}
}

// PowerPC is the filter of BL.
func PowerPC(data []byte, position uint32) int {
	return eachWord(data, position, binary.BigEndian, func(word, address uint32) uint32 {
		const target = 0x03fffffc
		if word&^target != 0x48000001 {
			return word
		}
		return word&^target | (word&target-address)&target
	})
}

// SPARC is the filter of CALL.
func SPARC(data []byte, position uint32) int {
	return eachWord(data, position, binary.BigEndian, func(word, address uint32) uint32 {
		if word>>22 != 0x100 && word>>22 != 0x1ff {
			return word
		}
		target := (word<<2 - address) >> 2
		return 0x40000000 | uint32(int32(target<<9)>>9)&0x3fffffff
	})
}

// ARM is the filter of BL.
func ARM(data []byte, position uint32) int {
	return eachWord(data, position, binary.LittleEndian, func(word, address uint32) uint32 {
		const target = 0x00ffffff
		if word>>24 != 0xeb {
			return word
		}
		return word&^target | (word-(address+8)>>2)&target
	})
}

// ARM64 is the filter of BL, and of ADRP within 512 MiB.
func ARM64(data []byte, position uint32) int {
	return eachWord(data, position, binary.LittleEndian, func(word, address uint32) uint32 {
		if word>>26 == 0x25 {
			return 0x94000000 | (word-address>>2)&0x03ffffff
		}
		page := word>>29&3 | word>>3&0x1ffffc
		if word&0x9f000000 != 0x90000000 || (page+0x20000)&0x1c0000 != 0 {
			return word
		}
		page -= address >> 12
		return word&0x9000001f | page&3<<29 | page&0x3fffc<<3 | -(page&0x20000)&0xe00000
	})
}

// Thumb is the filter of ARM's BL in two halves.
func Thumb(data []byte, position uint32) (at int) {
	for ; at+wordSize <= len(data); at += 2 {
		word := binary.LittleEndian.Uint32(data[at:])
		if word&0xf800f800 != 0xf800f000 {
			continue
		}
		target := word&0x7ff<<11 | word>>16&0x7ff
		target -= (position + uint32(at) + 4) >> 1
		binary.LittleEndian.PutUint32(data[at:], 0xf800f000|target>>11&0x7ff|target&0x7ff<<16)
		at += 2
	}
	return at
}

// Itanium is the filter of the calls in bundles of three instructions.
func Itanium(data []byte, position uint32) (at int) {
	const bundleSize, templateBits, slotBits = 16, 5, 41
	branchSlots := [32]uint8{16: 4, 4, 6, 6, 0, 0, 7, 7, 4, 4, 0, 0, 4, 4}
	for ; at+bundleSize <= len(data); at += bundleSize {
		for slot := range 3 {
			if branchSlots[data[at]&0x1f]>>slot&1 == 0 {
				continue
			}
			first := templateBits + slot*slotBits
			start := min(first/8, bundleSize-8)
			shift := first - 8*start
			field := binary.LittleEndian.Uint64(data[at+start:])
			code := field >> shift
			if code>>37&0xf != 5 || code>>9&7 != 0 {
				continue
			}
			target := code>>13&0xfffff | code>>36&1<<20
			target -= uint64((position + uint32(at)) >> 4)
			field &^= 0x8fffff << 13 << shift
			field |= (target&0xfffff<<13 | target&0x100000<<16) << shift
			binary.LittleEndian.PutUint64(data[at+start:], field)
		}
	}
	return at
}

// RISCV is the filter of JAL, and of AUIPC with the instruction that uses it.
func RISCV(data []byte, position uint32) (at int) {
	const pairSize = 8
	for at+pairSize <= len(data) {
		address := position + uint32(at)
		switch {
		case data[at] == 0xef && data[at+1]&0x0d == 0:
			restoreJAL(data[at:], address)
			at += wordSize
		case data[at]&0x7f == 0x17:
			at += restoreAUIPC(data[at:], address)
		default:
			at += 2
		}
	}
	return at
}

func restoreJAL(code []byte, address uint32) {
	target := (uint32(code[1]&0xf0)<<13 | uint32(code[2])<<9 | uint32(code[3])<<1) - address
	code[1] = code[1]&0x0f | byte(target>>8&0xf0)
	code[2] = byte(target>>16&0x0f | target>>7&0x10 | target<<4&0xe0)
	code[3] = byte(target>>4&0x7f | target>>13&0x80)
}

// restoreAUIPC returns how many bytes it has dealt with. A pair is stored as if its register were x2, and
// whatever looked like that already is stored as a pair.
func restoreAUIPC(code []byte, address uint32) int {
	first, second := binary.LittleEndian.Uint32(code), binary.LittleEndian.Uint32(code[4:])
	register := first >> 27
	isStoredAsPair := first&0xe80 != 0
	switch {
	case isStoredAsPair && (first<<8^(second-3))&0xf8003 != 0:
		return 6
	case isStoredAsPair:
		first, second = 0x117|second<<12, first&0xfffff000+second>>20
	case (first-0x3117)<<18 >= register&0x1d:
		return 4
	default:
		target := binary.BigEndian.Uint32(code[4:]) - address
		first, second = 0x17|register<<7|(target+0x800)&0xfffff000, first>>12|target<<20
	}
	binary.LittleEndian.PutUint32(code, first)
	binary.LittleEndian.PutUint32(code[4:], second)
	return 8
}
