// A stand-in for libcuda.so.1 that runs the kernels' own source on the host.
//
// It is stricter than a driver. Queued work runs only when its stream is waited for, fresh memory
// is junk and ends at a guard page, and a pointer must belong to the card that is given it.
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "threads.h"

#include "automaton.cu"
#include "filter.cu"
#include "publish.cu"
#include "screen.cu"

namespace {

enum Result { SUCCESS = 0, OUT_OF_MEMORY = 2, NO_DEVICE = 100, NOT_FOUND = 500, ALREADY_PINNED = 712, LAUNCH_FAILED = 719 };

constexpr int MAX_CARDS = 8, MULTIPROCESSORS = 2, SHARED_BYTES = 96 << 10;

using Ranges = std::map<uintptr_t, size_t>;
using Clock = std::chrono::steady_clock;

struct Card;

struct Stream {
    Card* card;
    std::vector<std::function<void()>> queued;
};

struct Card {
    Ranges allocations;
    Stream standard;
    size_t used;
    long handles;   // streams, modules, events and references to the context
    long callsLeft; // before the card fails for good; negative for never
    std::map<std::string, long> launches;
};

std::mutex driverLock;
Card cards[MAX_CARDS];
int cardCount;
size_t cardMemory;
Ranges pinned;
thread_local Card* current;

bool holds(const Ranges& ranges, const void* p, size_t size) {
    auto range = ranges.upper_bound((uintptr_t)p);
    return range != ranges.begin() && (--range, (uintptr_t)p + size <= range->first + range->second);
}

size_t roundUp(size_t n, size_t unit) { return (n + unit - 1) / unit * unit; }

// onCard runs a call that needs a current, working context.
template <class Call> int onCard(Call call) {
    std::lock_guard<std::mutex> guard(driverLock);
    require(current, "a context is current");
    Card& card = *current;
    current = nullptr; // a goroutine may be on another thread by its next call
    if (card.callsLeft == 0) return LAUNCH_FAILED;
    card.callsLeft--;
    return call(card);
}

void enqueue(Card& card, Stream* stream, std::function<void()> work) {
    require(!stream || stream->card == &card, "a stream is used in its own context");
    (stream ? stream : &card.standard)->queued.push_back(work);
}

// withArguments returns a thread of a kernel that must not load from the bytes after its text.
template <class First, class Second>
std::function<void()> withArguments(void (*kernel)(First, Second), void** arguments, const u8* textEnd, size_t fenced) {
    return [=, first = *(First*)arguments[0], second = *(Second*)arguments[1]] {
        threads::fenceBegin = (const char*)textEnd;
        threads::fenceEnd = threads::fenceBegin + fenced;
        kernel(first, second);
    };
}

std::function<void()> search(Card& card, const std::string& kernel, void** arguments) {
    Job job = *(Job*)arguments[0];
    size_t readable = roundUp(job.size, 16);
    require(holds(card.allocations, job.text, readable) || holds(pinned, job.text, readable), "the text is in the card's reach");
    require(holds(card.allocations, job.keys, 1) && holds(card.allocations, job.records, job.capacity * sizeof(Record)),
            "the keys and the records are on the card");
    const u8* end = job.text + readable;
    return kernel == "filter"    ? withArguments(filter, arguments, end, TILE)
         : kernel == "automaton" ? withArguments(automaton, arguments, end, TILE)
                                 : withArguments(publish, arguments, end, TILE);
}

std::function<void()> screening(Card& card, void** arguments) {
    Batch batch = *(Batch*)arguments[0];
    require(holds(pinned, batch.pieces, batch.pieceCount * sizeof(Piece)), "the pieces are pinned");
    Piece last = ((const Piece*)batch.pieces)[batch.pieceCount - 1];
    size_t readable = roundUp(last.buffer + last.size, 16);
    require(holds(pinned, batch.text, readable) && holds(pinned, batch.hits, batch.capacity * sizeof(uint2)), "the batch is pinned");
    require(holds(card.allocations, batch.tally, sizeof(Tally)) && holds(card.allocations, ((Screen*)arguments[1])->cells, 1),
            "the tally and the tables are on the card");
    return withArguments(screen, arguments, batch.text + readable, (const u8*)batch.pieces - batch.text - readable);
}

struct Module {
    Card* card;
    std::string ptx, kernel;
};

} // namespace

extern "C" {

// These four are the tests' controls.

void standinReset(int count, size_t memory) {
    std::lock_guard<std::mutex> guard(driverLock);
    cardCount = count;
    cardMemory = memory;
    pinned.clear();
    for (Card& card : cards) card = {.callsLeft = -1};
}

void standinFailAfter(int card, long calls) {
    std::lock_guard<std::mutex> guard(driverLock);
    cards[card].callsLeft = calls;
}

long standinLaunches(int card, const char* kernel) {
    std::lock_guard<std::mutex> guard(driverLock);
    return cards[card].launches[kernel];
}

// standinLeaks counts what is still held. A card that has failed cannot give anything back.
long standinLeaks() {
    std::lock_guard<std::mutex> guard(driverLock);
    long leaks = pinned.size();
    for (Card& card : cards) {
        if (card.callsLeft == 0) return 0;
        leaks += card.allocations.size() + card.handles;
    }
    return leaks;
}

int cuInit(unsigned) { return cardCount ? SUCCESS : NO_DEVICE; }
int cuDriverGetVersion(int* version) { return *version = 12000, SUCCESS; }
int cuDeviceGetCount(int* count) { return *count = cardCount, SUCCESS; }
int cuDeviceGet(int* device, int ordinal) { return *device = ordinal, SUCCESS; }
int cuDeviceGetName(char* name, int size, int device) { return snprintf(name, size, "Stand-in %d", device), SUCCESS; }
int cuDeviceTotalMem_v2(size_t* bytes, int) { return *bytes = cardMemory, SUCCESS; }
int cuCtxSetCurrent(Card* card) { return current = card, SUCCESS; }

int cuGetErrorString(int code, const char** text) {
    *text = code == OUT_OF_MEMORY ? "out of memory"
          : code == NO_DEVICE     ? "no CUDA-capable device is detected"
          : code == LAUNCH_FAILED ? "unspecified launch failure"
                                  : nullptr;
    return SUCCESS;
}

int cuDeviceGetAttribute(int* value, int attribute, int) {
    static const std::map<int, int> attributes = {{16, MULTIPROCESSORS}, {75, 7}, {76, 0}, {97, SHARED_BYTES}};
    return *value = attributes.at(attribute), SUCCESS;
}

int cuDevicePrimaryCtxRetain(Card** context, int device) {
    current = *context = &cards[device];
    return onCard([](Card& card) { return card.handles++, SUCCESS; });
}

int cuDevicePrimaryCtxRelease_v2(int device) {
    current = &cards[device];
    return onCard([](Card& card) { return card.handles--, SUCCESS; });
}

int cuMemAlloc_v2(char** pointer, size_t size) {
    return onCard([&](Card& card) {
        require(size, "allocations are not empty");
        size = roundUp(size, 16);
        if (card.used + size > cardMemory) return OUT_OF_MEMORY;
        size_t page = getpagesize(), usable = roundUp(size, page);
        char* pages = (char*)mmap(nullptr, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(pages + usable, page, PROT_NONE);
        *pointer = pages + usable - size;
        memset(*pointer, 0xa5, std::min<size_t>(size, 64 << 10));
        card.allocations[(uintptr_t)*pointer] = size;
        card.used += size;
        return SUCCESS;
    });
}

int cuMemFree_v2(uintptr_t pointer) {
    return onCard([&](Card& card) {
        require(card.allocations.count(pointer), "only the card's own allocations are freed");
        size_t page = getpagesize(), size = card.allocations.extract(pointer).mapped();
        munmap((void*)(pointer / page * page), roundUp(size, page) + page);
        card.used -= size;
        return SUCCESS;
    });
}

int cuMemHostRegister_v2(char* pages, size_t size, unsigned) {
    return onCard([&](Card&) {
        require((uintptr_t)pages % getpagesize() == 0 && size % getpagesize() == 0, "whole pages are pinned");
        return holds(pinned, pages, 1) || !pinned.emplace((uintptr_t)pages, size).second ? ALREADY_PINNED : SUCCESS;
    });
}

int cuMemHostUnregister(uintptr_t pages) {
    return onCard([&](Card&) { return require(pinned.erase(pages), "only pinned memory is unpinned"), SUCCESS; });
}

int cuMemHostGetDevicePointer_v2(void** device, void* host, unsigned) {
    return onCard([&](Card&) { return require(holds(pinned, host, 1), "only pinned memory is mapped"), *device = host, SUCCESS; });
}

int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t size, Stream* stream) {
    return onCard([&](Card& card) {
        require(holds(card.allocations, to, size), "a copy fits its allocation");
        require(!stream || holds(pinned, from, size), "asynchronous copies come from pinned memory");
        return enqueue(card, stream, [=] { memcpy(to, from, size); }), SUCCESS;
    });
}

int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t size, Stream* stream) {
    return onCard([&](Card& card) {
        require(holds(card.allocations, from, size) && holds(pinned, to, size), "a copy goes from the card to pinned memory");
        return enqueue(card, stream, [=] { memcpy(to, from, size); }), SUCCESS;
    });
}

int cuModuleLoadData(Module** module, const char* ptx) {
    return onCard([&](Card& card) { return *module = new Module{&card, ptx}, card.handles++, SUCCESS; });
}

int cuModuleUnload(Module* module) {
    return onCard([&](Card& card) { return delete module, card.handles--, SUCCESS; });
}

int cuModuleGetFunction(Module** function, Module* module, const char* name) {
    return onCard([&](Card&) {
        *function = module;
        module->kernel = name;
        return module->ptx.find(".entry " + module->kernel + "(") == std::string::npos ? NOT_FOUND : SUCCESS;
    });
}

int cuFuncSetAttribute(Module*, int, int) {
    return onCard([](Card&) { return SUCCESS; });
}

int cuLaunchKernel(Module* function, unsigned blocks, unsigned, unsigned, unsigned threadCount, unsigned, unsigned,
                   unsigned sharedBytes, Stream* stream, void** arguments, void**) {
    return onCard([&](Card& card) {
        require(function->card == &card, "a kernel is launched in its own context");
        require(blocks && threadCount <= threads::MAX_THREADS && sharedBytes <= SHARED_BYTES, "a launch fits the card");
        auto body = function->kernel == "screen" ? screening(card, arguments) : search(card, function->kernel, arguments);
        card.launches[function->kernel]++;
        return enqueue(card, stream, [=] { threads::launch(blocks, threadCount, sharedBytes, body); }), SUCCESS;
    });
}

int cuStreamCreate(Stream** stream, unsigned) {
    return onCard([&](Card& card) { return *stream = new Stream{&card}, card.handles++, SUCCESS; });
}

int cuStreamDestroy_v2(Stream* stream) {
    return onCard([&](Card& card) {
        require(stream->queued.empty(), "a stream is waited for before it is destroyed");
        return delete stream, card.handles--, SUCCESS;
    });
}

int cuStreamSynchronize(Stream* stream) {
    return onCard([&](Card& card) {
        for (auto& work : std::exchange((stream ? stream : &card.standard)->queued, {})) work();
        return SUCCESS;
    });
}

int cuEventCreate(Clock::time_point** event, unsigned) {
    return onCard([&](Card& card) { return *event = new Clock::time_point, card.handles++, SUCCESS; });
}

int cuEventDestroy_v2(Clock::time_point* event) {
    return onCard([&](Card& card) { return delete event, card.handles--, SUCCESS; });
}

int cuEventRecord(Clock::time_point* event, Stream* stream) {
    return onCard([&](Card& card) { return enqueue(card, stream, [=] { *event = Clock::now(); }), SUCCESS; });
}

int cuEventElapsedTime(float* milliseconds, Clock::time_point* start, Clock::time_point* end) {
    return onCard([&](Card&) { return *milliseconds = std::chrono::duration<float, std::milli>(*end - *start).count(), SUCCESS; });
}

} // extern "C"
