// The entry points of libcuda.so.1 that package backend/cuda calls, for tests on machines with no
// card. It is stricter than the real driver: work waits in its stream until that is synchronised,
// copies are bounds-checked and take pinned memory only, arguments must have the kernel's size, and
// memory, modules and streams are refused in any context but their own.
#include <stdio.h>
#include <stdlib.h>

#include <functional>
#include <vector>

#include "emulator/grid.hpp"
#include "emulator/state.hpp"

namespace {

using namespace emulator;

struct Stream {
  Device* device;
  std::vector<std::function<Status()>> work;
};

thread_local std::vector<Device*> contexts;

Device& current() { return *contexts.back(); }

// Counts a call. A kernel's exception sticks, as on a card.
Status planned(Device& device) {
  if (calls_until_failure == 0 || --calls_until_failure > 0) return kSuccess;
  if (planned_failure == kIllegalAddress) device.fatal = planned_failure;
  return planned_failure;
}

template <class Body>
Status guarded(Body body) {
  std::lock_guard<std::mutex> guard(lock);
  if (contexts.empty()) return kInvalidContext;
  if (const Status status = planned(current())) return status;
  return current().fatal ? current().fatal : body();
}

template <class Work>
Status enqueue(Stream* stream, Work work) {
  return guarded(
      [&] { return stream->device == &current() ? (stream->work.push_back(work), kSuccess) : kInvalidHandle; });
}

template <class T>
Status answer(T* result, T value) {
  *result = value;
  return kSuccess;
}

Status allocate(Heap& heap, char** start, size_t size, size_t capacity) {
  if (size == 0) return kInvalidValue;
  return heap.bytes() + size <= capacity && (*start = heap.allocate(size)) ? kSuccess : kOutOfMemory;
}

Status copy(char* to, char* from, size_t size, char* on_device, char* on_host, Stream* stream) {
  return enqueue(stream, [=] {
    if (!stream->device->heap.holds(on_device, size)) return kInvalidValue;
    if (!pinning_failed && !pinned.holds(on_host, size)) return kInvalidValue;
    return memcpy(to, from, size), kSuccess;
  });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

Status cuInit(unsigned) {
  const char* visible = getenv("CUDA_VISIBLE_DEVICES");
  return visible && !*visible ? kNoDevice : kSuccess;
}

Status cuGetErrorString(Status status, const char** text) {
  return answer(text, status == kNoDevice ? "no CUDA-capable device is detected" : "emulated failure");
}

Status cuDriverGetVersion(int* version) { return answer(version, 12090); }
Status cuDeviceGetCount(int* count) { return answer(count, kDevices); }
Status cuDeviceGet(int* handle, int index) {
  return unsigned(index) < kDevices ? answer(handle, index) : kInvalidDevice;
}
Status cuDeviceGetName(char* name, int size, int) { return snprintf(name, size, "emulated device"), kSuccess; }
Status cuDeviceTotalMem_v2(size_t* bytes, int) { return answer(bytes, kMemory); }

Status cuDeviceGetAttribute(int* value, int attribute, int) {
  switch (attribute) {
    case 16: return answer(value, 2);  // Multiprocessors.
    case 13:                           // The clocks, and the bits of the bus.
    case 36: return answer(value, 1000);
    case 37: return answer(value, 160);
    case 75: return answer(value, 9);  // Compute capability.
    case 76: return answer(value, 0);
    default: return kInvalidValue;
  }
}

Status cuDevicePrimaryCtxRetain(Device** context, int handle) { return answer(context, &devices[handle]); }

Status cuCtxPushCurrent_v2(Device* context) {
  std::lock_guard<std::mutex> guard(lock);
  const Status status = planned(*context);
  if (!status) contexts.push_back(context);
  return status;
}

Status cuCtxPopCurrent_v2(Device** context) {
  std::lock_guard<std::mutex> guard(lock);
  if (contexts.empty()) return kInvalidContext;
  *context = &current();
  contexts.pop_back();
  return planned(**context);
}

Status cuModuleLoadData(Device** module, const char* image) {
  return guarded([&] { return memcmp(image, "\x50\xed\x55\xba", 4) ? kInvalidImage : answer(module, &current()); });
}

Status cuModuleGetFunction(const Kernel** kernel, Device* module, const char* name) {
  return guarded([&] {
    return module != &current() ? kInvalidHandle : (*kernel = find_kernel(name)) ? kSuccess : kNotFound;
  });
}

Status cuFuncGetAttribute(int* value, int attribute, const Kernel* kernel) {
  return guarded([&] { return attribute == 0 ? answer(value, kernel->threads) : kInvalidValue; });
}

Status cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const Kernel* kernel, int, size_t) {
  return guarded([&] { return answer(blocks, kernel->blocks); });
}

Status cuMemGetInfo_v2(size_t* free, size_t* total) {
  return guarded(
      [&] { return answer(free, (*total = current().memory) - std::min(current().heap.bytes(), current().memory)); });
}

Status cuMemAlloc_v2(char** start, size_t size) {
  return guarded([&] { return allocate(current().heap, start, size, current().memory); });
}

// The devices share one heap of pinned memory, so it must be asked for as portable.
Status cuMemHostAlloc(char** start, size_t size, unsigned flags) {
  const Status status = guarded([&] { return flags == 1 ? allocate(pinned, start, size, pinnable) : kInvalidValue; });
  std::lock_guard<std::mutex> guard(lock);
  pinning_failed |= status == kOutOfMemory;
  return status;
}

Status cuMemFree_v2(char* start) {
  return guarded([&] { return current().heap.free(start) ? kSuccess : kInvalidValue; });
}

Status cuMemFreeHost(char* start) {
  return guarded([&] { return pinned.free(start) ? kSuccess : kInvalidValue; });
}

Status cuStreamCreateWithPriority(Stream** stream, unsigned, int) {
  return guarded([&] { return streams++, answer(stream, new Stream{&current(), {}}); });
}

Status cuStreamDestroy_v2(Stream* stream) {
  return guarded([&] { return pinning_failed &= --streams > 0, delete stream, kSuccess; });
}

Status cuStreamSynchronize(Stream* stream) {
  std::vector<std::function<Status()>> work;
  work.swap(stream->work);  // Dropped where the call is made to fail.
  return guarded([&] {
    for (const auto& step : work) {
      if (const Status status = step()) return status;
    }
    return kSuccess;
  });
}

Status cuStreamQuery(Stream* stream) {
  return guarded([&] { return stream->work.empty() ? kSuccess : kNotReady; });
}

// An event is a pointer to its stream, on which it sleeps.
Status cuEventCreate(Stream*** event, unsigned flags) {
  return guarded([&] { return flags & 1 ? (events++, answer(event, new Stream* {})) : kInvalidValue; });
}

Status cuEventDestroy_v2(Stream** event) {
  return guarded([&] { return events--, delete event, kSuccess; });
}

Status cuEventRecord(Stream** event, Stream* stream) {
  return guarded([&] { return sleeps++, answer(event, stream); });
}

Status cuEventSynchronize(Stream** event) { return cuStreamSynchronize(*event); }

Status cuMemcpyHtoDAsync_v2(char* to, char* from, size_t size, Stream* stream) {
  return copy(to, from, size, to, from, stream);
}

Status cuMemcpyDtoHAsync_v2(char* to, char* from, size_t size, Stream* stream) {
  return copy(to, from, size, from, to, stream);
}

Status cuMemsetD8Async(char* to, unsigned char byte, size_t size, Stream* stream) {
  return enqueue(stream,
                 [=] { return current().heap.holds(to, size) ? (memset(to, byte, size), kSuccess) : kInvalidValue; });
}

// extra is {1, arguments, 2, &size, 0}.
Status cuLaunchKernel(const Kernel* kernel, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                      unsigned, Stream* stream, void**, char** extra) {
  const size_t size = *reinterpret_cast<size_t*>(extra[3]);
  if (int(blocks) <= 0 || int(threads) != kernel->threads || size != kernel->argument_bytes) return kInvalidValue;
  return enqueue(stream, [=, arguments = std::vector<char>(extra[1], extra[1] + size)] {
    if (current().launches++, skip_kernels) return kSuccess;
    const Outcome outcome = run_grid(*kernel, arguments.data(), blocks, threads);
    return current().fatal = outcome == kDone ? kSuccess : outcome == kFault ? kIllegalAddress : kLaunchFailed;
  });
}
}
#pragma GCC visibility pop
