package walk

import "os"

// Size returns how many bytes the files under paths take, or -1 if one of them is a stream.
func Size(paths []string, options Options) int64 {
	var total int64
	for path, err := range Files(paths, options) {
		if err != nil {
			continue
		}
		size := sizeOf(path)
		if size < 0 {
			return -1
		}
		total += size
	}
	return total
}

// QuickSize is Size for a few plain files. It returns -1 rather than walk a directory.
func QuickSize(paths []string) int64 {
	const few = 256
	if len(paths) == 0 || len(paths) > few {
		return -1
	}
	var total int64
	for _, path := range paths {
		size := sizeOf(path)
		if size < 0 {
			return -1
		}
		total += size
	}
	return total
}

// sizeOf returns -1 for anything but a regular file, and 0 for what the scan will report as missing.
func sizeOf(path string) int64 {
	stat := func() (os.FileInfo, error) { return os.Stat(path) }
	if path == Stdin {
		stat = os.Stdin.Stat
	}
	switch info, err := stat(); {
	case err != nil:
		return 0
	case info.Mode().IsRegular():
		return info.Size()
	}
	return -1
}
