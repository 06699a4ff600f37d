package input

// Size returns how many bytes the files under paths take, or UnknownSize if one of them is a stream.
func Size(paths []string, options Options) int64 {
	var total int64
	for file, err := range Files(paths, options) {
		if err != nil {
			continue
		}
		size := file.Size()
		if size == UnknownSize {
			return UnknownSize
		}
		total += size
	}
	return total
}

// QuickSize is Size for a few plain files. It returns UnknownSize rather than walk a directory.
func QuickSize(paths []string, options Options) int64 {
	const few = 256
	if len(paths) == 0 || len(paths) > few {
		return UnknownSize
	}
	var total int64
	for _, path := range paths {
		size := options.given(path).Size()
		if size == UnknownSize {
			return UnknownSize
		}
		total += size
	}
	return total
}
