// Package cuda binds the part of the CUDA driver API that the matcher needs. It opens
// libcuda.so.1 at run time, without cgo, so users need a driver and no toolkit.
//
// The driver keeps the current context in the OS thread. Every call on a [Context] makes that
// context current first, so any goroutine may call anything.
package cuda

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"
)

// entry is one of the driver's functions.
type entry struct {
	symbol  string
	address uintptr
}

// Driver is the loaded driver library.
type Driver struct {
	init, driverGetVersion, getErrorString                       entry
	deviceGetCount, deviceGet, deviceGetName, deviceGetAttribute entry
	deviceTotalMem, primaryCtxRetain, primaryCtxRelease, ctxSet  entry
	memAlloc, memFree, memcpyHtoDAsync, memcpyDtoHAsync          entry
	memHostRegister, memHostUnregister, memHostGetDevicePointer  entry
	moduleLoadData, moduleUnload, moduleGetFunction              entry
	funcSetAttribute, launchKernel                               entry
	streamCreate, streamDestroy, streamSynchronize               entry
	eventCreate, eventDestroy, eventRecord, eventElapsedTime     entry
}

// entries names each function's symbol. Where there is a _v2, the plain name is the 32-bit API.
func (d *Driver) entries() map[string]*entry {
	return map[string]*entry{
		"cuInit":                       &d.init,
		"cuDriverGetVersion":           &d.driverGetVersion,
		"cuGetErrorString":             &d.getErrorString,
		"cuDeviceGetCount":             &d.deviceGetCount,
		"cuDeviceGet":                  &d.deviceGet,
		"cuDeviceGetName":              &d.deviceGetName,
		"cuDeviceGetAttribute":         &d.deviceGetAttribute,
		"cuDeviceTotalMem_v2":          &d.deviceTotalMem,
		"cuDevicePrimaryCtxRetain":     &d.primaryCtxRetain,
		"cuDevicePrimaryCtxRelease_v2": &d.primaryCtxRelease,
		"cuCtxSetCurrent":              &d.ctxSet,
		"cuMemAlloc_v2":                &d.memAlloc,
		"cuMemFree_v2":                 &d.memFree,
		"cuMemcpyHtoDAsync_v2":         &d.memcpyHtoDAsync,
		"cuMemcpyDtoHAsync_v2":         &d.memcpyDtoHAsync,
		"cuMemHostRegister_v2":         &d.memHostRegister,
		"cuMemHostUnregister":          &d.memHostUnregister,
		"cuMemHostGetDevicePointer_v2": &d.memHostGetDevicePointer,
		"cuModuleLoadData":             &d.moduleLoadData,
		"cuModuleUnload":               &d.moduleUnload,
		"cuModuleGetFunction":          &d.moduleGetFunction,
		"cuFuncSetAttribute":           &d.funcSetAttribute,
		"cuLaunchKernel":               &d.launchKernel,
		"cuStreamCreate":               &d.streamCreate,
		"cuStreamDestroy_v2":           &d.streamDestroy,
		"cuStreamSynchronize":          &d.streamSynchronize,
		"cuEventCreate":                &d.eventCreate,
		"cuEventDestroy_v2":            &d.eventDestroy,
		"cuEventRecord":                &d.eventRecord,
		"cuEventElapsedTime":           &d.eventElapsedTime,
	}
}

// minVersion is CUDA 12.0, whose PTX the kernels are.
const minVersion = 12000

// Load opens and initialises the driver.
func Load() (*Driver, error) {
	d := new(Driver)
	if err := resolve(d.entries()); err != nil {
		return nil, err
	}
	if err := d.call(&d.init, 0); err != nil {
		return nil, err
	}
	var version int32
	if err := d.call(&d.driverGetVersion, uintptr(unsafe.Pointer(&version))); err != nil {
		return nil, err
	}
	if version < minVersion {
		return nil, fmt.Errorf("the NVIDIA driver offers CUDA %d.%d, and 12.0 (driver 525) is needed", version/1000, version%1000/10)
	}
	return d, nil
}

// Device describes a card.
type Device struct {
	Name            string
	Memory          int64
	Major, Minor    int // compute capability
	Multiprocessors int
	SharedMemory    int // the most that one block may ask for
	handle          int32
}

// Values of CUdevice_attribute.
const (
	attributeMultiprocessors = 16
	attributeMajor           = 75
	attributeMinor           = 76
	attributeSharedOptIn     = 97
)

// Devices lists the cards that the process may use.
func (d *Driver) Devices() ([]Device, error) {
	var count int32
	if err := d.call(&d.deviceGetCount, uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, err
	}
	devices := make([]Device, count)
	for ordinal := range devices {
		if err := d.describe(&devices[ordinal], ordinal); err != nil {
			return nil, err
		}
	}
	return devices, nil
}

func (d *Driver) describe(device *Device, ordinal int) error {
	if err := d.call(&d.deviceGet, uintptr(unsafe.Pointer(&device.handle)), uintptr(ordinal)); err != nil {
		return err
	}
	handle := uintptr(device.handle)
	attribute := func(value *int, which uintptr) error {
		var raw int32
		err := d.call(&d.deviceGetAttribute, uintptr(unsafe.Pointer(&raw)), which, handle)
		*value = int(raw)
		return err
	}
	var name [256]byte
	err := errors.Join(
		d.call(&d.deviceGetName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)), handle),
		d.call(&d.deviceTotalMem, uintptr(unsafe.Pointer(&device.Memory)), handle),
		attribute(&device.Major, attributeMajor),
		attribute(&device.Minor, attributeMinor),
		attribute(&device.Multiprocessors, attributeMultiprocessors),
		attribute(&device.SharedMemory, attributeSharedOptIn),
	)
	device.Name, _, _ = strings.Cut(string(name[:]), "\x00")
	return err
}

//go:uintptrescapes
func (d *Driver) call(function *entry, args ...uintptr) error {
	code := invoke(function.address, args)
	if code == 0 {
		return nil
	}
	return fmt.Errorf("%s: %s (CUDA error %d)", strings.TrimSuffix(function.symbol, "_v2"), d.explain(code), code)
}
