package pipeline

import (
	"cmp"
	"errors"
	"unsafe"

	"github.com/pinspot/pinspot/match/gpu/internal/cuda"
	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
)

const (
	recordSize = int(unsafe.Sizeof(kernels.Record{}))
	statusSize = int(unsafe.Sizeof(kernels.Status{}))
	// recordsOffset is where the records follow the status in a lane's results.
	recordsOffset = 128
)

// A lane carries one job at a time to a card and back.
type lane struct {
	card   *card
	stream *cuda.Stream
	memory allocations
	sizes  Sizes

	input     cuda.Pointer // made when text is first copied
	inputSize int
	staging   []byte // pinned; made when text first comes from ordinary memory
	results   []byte // pinned; the publish kernel writes it
	fetched   []byte // pinned; made when records are first too many for that

	// The kernels' parameters. They live here because a launch takes their address.
	job     kernels.Job
	filter  kernels.Filter
	publish kernels.Publish
}

func newLane(c *card, sizes Sizes) (*lane, error) {
	l := &lane{card: c, memory: allocations{card: c}, sizes: sizes}
	if err := l.allocate(); err != nil {
		return nil, errors.Join(err, l.close())
	}
	return l, nil
}

func (l *lane) allocate() (err error) {
	records := l.sizes.Records
	l.job.Status = upload(&l.memory, make([]byte, statusSize))
	l.job.Records, l.job.Capacity = l.memory.alloc(records*recordSize), uint32(records)
	if l.memory.err != nil {
		return l.memory.err
	}
	l.stream, err = l.card.NewStream()
	if err != nil {
		return err
	}
	l.results, err = l.card.allocPinned(recordsOffset + l.sizes.Published*recordSize)
	if err != nil {
		return err
	}
	l.publish.Status, err = l.card.Mapped(cuda.Address(l.results))
	l.publish.Records, l.publish.Capacity = l.publish.Status+recordsOffset, uint32(l.sizes.Published)
	return err
}

func (l *lane) close() error {
	err := l.memory.free()
	if l.stream != nil {
		err = errors.Join(err, l.stream.Close())
	}
	for _, pages := range [][]byte{l.staging, l.results, l.fetched} {
		if pages != nil {
			err = errors.Join(err, l.card.Unpin(pages))
		}
	}
	return err
}

// feed returns where the kernels will find a job's text, and queues its copy unless it is mapped.
func (l *lane) feed(j *job, mapped bool) (cuda.Pointer, error) {
	host, err := l.pinnedText(j)
	switch {
	case err != nil:
		return 0, err
	case mapped:
		return l.card.Mapped(host)
	}
	if err := l.reserveInput(j.size()); err != nil {
		return 0, err
	}
	return l.input, l.stream.Copy(l.input, host, j.size())
}

// reserveInput makes room for a text on the card. Most lanes never see a long job. One that does
// keeps its short buffer too, since freeing would wait for the whole card.
func (l *lane) reserveInput(size int) error {
	if size > l.inputSize {
		if l.inputSize = maxLeadIn + l.sizes.Job; size > l.inputSize {
			l.inputSize = maxLeadIn + l.sizes.LongJob
		}
		l.input = l.memory.alloc((l.inputSize + 15) &^ 15)
	}
	return l.memory.err
}

func (l *lane) pinnedText(j *job) (address uintptr, err error) {
	if j.direct {
		return j.address(), nil
	}
	if l.staging == nil {
		l.staging, err = l.card.allocPinned(maxLeadIn + l.sizes.Job)
		if err != nil {
			return 0, err
		}
	}
	j.gather(l.staging)
	return cuda.Address(l.staging), nil
}

// aim sets the text that the next kernels search.
func (l *lane) aim(text cuda.Pointer, w window) {
	base := w.base()
	l.job.Text, l.job.After, l.job.Size = text+cuda.Pointer(base), uint32(w.after-base), uint32(w.end-base)
}

func (l *lane) launch(load func() (*cuda.Kernel, error), shape cuda.Shape, parameters unsafe.Pointer) error {
	kernel, err := load()
	if err != nil {
		return err
	}
	return l.stream.Launch(kernel, shape, unsafe.Pointer(&l.job), parameters)
}

func (l *lane) queueFilter(im *image, budget int) error {
	l.job.Keys, l.filter = im.keys, im.filter
	l.filter.Budget = uint32(budget)
	return l.launch(l.card.filter, l.filter.Shape(int(l.job.Size), l.card.Multiprocessors), unsafe.Pointer(&l.filter))
}

func (l *lane) queueAutomaton(im *image) error {
	l.job.Keys = im.keys
	machines, err := im.machines()
	for i := 0; i < len(machines) && err == nil; i++ {
		err = l.launch(l.card.automaton, machines[i].Shape(int(l.job.Size)), unsafe.Pointer(&machines[i]))
	}
	return err
}

func (l *lane) queuePublish() error {
	return l.launch(l.card.publish, l.publish.Shape(), unsafe.Pointer(&l.publish))
}

// status holds once the stream has been waited for.
func (l *lane) status() kernels.Status { return reinterpret[kernels.Status](l.results)[0] }

// records returns those that status counts, and fetches them if they were too many to come with it.
func (l *lane) records() (records []kernels.Record, err error) {
	count := int(l.status().Records)
	if count <= l.sizes.Published {
		return reinterpret[kernels.Record](l.results[recordsOffset:])[:count], nil
	}
	if l.fetched == nil {
		l.fetched, err = l.card.allocPinned(l.sizes.Records * recordSize)
		if err != nil {
			return nil, err
		}
	}
	err = cmp.Or(l.stream.CopyBack(cuda.Address(l.fetched), l.job.Records, count*recordSize), l.stream.Wait())
	return reinterpret[kernels.Record](l.fetched)[:count], err
}
