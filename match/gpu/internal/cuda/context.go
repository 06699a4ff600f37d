package cuda

import (
	"errors"
	"runtime"
	"unsafe"
)

// Context is a card's primary context. It is safe for concurrent use.
type Context struct {
	Device
	driver *Driver
	handle uintptr
}

// Open starts a card, which takes some hundreds of milliseconds.
func (d *Driver) Open(device Device) (*Context, error) {
	c := &Context{Device: device, driver: d}
	if err := d.call(&d.primaryCtxRetain, uintptr(unsafe.Pointer(&c.handle)), uintptr(device.handle)); err != nil {
		return nil, err
	}
	return c, nil
}

// Close releases the context.
func (c *Context) Close() error {
	return c.driver.call(&c.driver.primaryCtxRelease, uintptr(c.Device.handle))
}

//go:uintptrescapes
func (c *Context) call(function *entry, args ...uintptr) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := c.driver.call(&c.driver.ctxSet, c.handle); err != nil {
		return err
	}
	return c.driver.call(function, args...)
}

// Pointer is an address as a card sees it.
type Pointer uint64

// Alloc allocates memory on the card.
func (c *Context) Alloc(size int) (Pointer, error) {
	var p Pointer
	err := c.call(&c.driver.memAlloc, uintptr(unsafe.Pointer(&p)), uintptr(size))
	return p, err
}

// Free frees what Alloc returned. Zero is allowed.
func (c *Context) Free(p Pointer) error {
	if p == 0 {
		return nil
	}
	return c.call(&c.driver.memFree, uintptr(p))
}

// Write copies data, which is not empty, to the card. It returns once every stream would see it.
func (c *Context) Write(to Pointer, data []byte) error {
	const standardStream = 0
	// The conversion within the call keeps data off the stack, which may move.
	err := c.call(&c.driver.memcpyHtoDAsync, uintptr(to), uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), standardStream)
	err = errors.Join(err, c.call(&c.driver.streamSynchronize, standardStream))
	runtime.KeepAlive(data)
	return err
}

// Address returns where a slice begins. Go's heap does not move, so the address of heap memory
// holds for as long as the slice is kept alive.
func Address(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }

// Pin locks whole pages of host memory and maps them for every card. The caller keeps them alive
// until Unpin.
func (c *Context) Pin(pages []byte) error {
	const portable, deviceMap = 1, 2
	return c.call(&c.driver.memHostRegister, uintptr(unsafe.Pointer(&pages[0])), uintptr(len(pages)), portable|deviceMap)
}

// Unpin undoes Pin.
func (c *Context) Unpin(pages []byte) error {
	return c.call(&c.driver.memHostUnregister, uintptr(unsafe.Pointer(&pages[0])))
}

// Mapped returns the address at which this card sees pinned host memory.
func (c *Context) Mapped(host uintptr) (Pointer, error) {
	var p Pointer
	err := c.call(&c.driver.memHostGetDevicePointer, uintptr(unsafe.Pointer(&p)), host, 0)
	return p, err
}

// Kernel is a function on the card, with the module that holds it.
type Kernel struct {
	context          *Context
	module, function uintptr
}

// LoadKernel compiles PTX, or takes it from the driver's cache, and finds a kernel in it. The
// kernel may use all the shared memory that the card allows a block, so it declares none itself.
func (c *Context) LoadKernel(ptx, name string) (*Kernel, error) {
	const maxDynamicShared = 8 // of CUfunction_attribute
	d, k := c.driver, &Kernel{context: c}
	source, symbol := []byte(ptx+"\x00"), []byte(name+"\x00")
	if err := c.call(&d.moduleLoadData, uintptr(unsafe.Pointer(&k.module)), uintptr(unsafe.Pointer(&source[0]))); err != nil {
		return nil, err
	}
	err := c.call(&d.moduleGetFunction, uintptr(unsafe.Pointer(&k.function)), k.module, uintptr(unsafe.Pointer(&symbol[0])))
	if err == nil {
		err = c.call(&d.funcSetAttribute, k.function, maxDynamicShared, uintptr(c.SharedMemory))
	}
	if err != nil {
		return nil, errors.Join(err, k.Close())
	}
	return k, nil
}

// Close unloads the kernel.
func (k *Kernel) Close() error { return k.context.call(&k.context.driver.moduleUnload, k.module) }
