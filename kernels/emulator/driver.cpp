// The entry points of libcuda.so.1 that package backend/cuda calls, for tests on machines with no
// card. It is stricter than the real driver: work waits in its stream until that is synchronised,
// copies are bounds-checked and take pinned memory only, and arguments must have the kernel's size.
#include <stdio.h>
#include <stdlib.h>

#include <functional>
#include <mutex>
#include <vector>

#include "emulator/grid.hpp"
#include "emulator/memory.hpp"

namespace {

using namespace emulator;

enum Status {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kNoDevice = 100,
  kInvalidDevice = 101,
  kInvalidImage = 200,
  kInvalidContext = 201,
  kNotFound = 500,
  kLaunchFailed = 719,
  kUnknown = 999,
};

struct Stream {
  std::vector<std::function<Status()>> work;
};

constexpr size_t kMemory = size_t{8} << 30;

std::mutex lock;
Heap device, pinned;
long streams, calls_until_failure;
int context;
thread_local int context_depth;

template <class Body>
Status guarded(Body body) {
  std::lock_guard<std::mutex> guard(lock);
  if (context_depth == 0) return kInvalidContext;
  if (calls_until_failure > 0 && --calls_until_failure == 0) return kUnknown;
  return body();
}

template <class Work>
Status enqueue(Stream* stream, Work work) {
  return guarded([&] { return stream->work.push_back(work), kSuccess; });
}

template <class T>
Status answer(T* result, T value) {
  *result = value;
  return kSuccess;
}

Status allocate(Heap& heap, char** start, size_t size) {
  return guarded([&] { return size == 0 ? kInvalidValue : (*start = heap.allocate(size)) ? kSuccess : kOutOfMemory; });
}

Status copy(Heap& to_heap, char* to, Heap& from_heap, char* from, size_t size, Stream* stream) {
  return enqueue(stream, [=, &to_heap, &from_heap] {
    if (!to_heap.holds(to, size) || !from_heap.holds(from, size)) return kInvalidValue;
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
Status cuDeviceGetCount(int* count) { return answer(count, 1); }
Status cuDeviceGet(int* handle, int index) { return index == 0 ? answer(handle, 0) : kInvalidDevice; }
Status cuDeviceGetName(char* name, int size, int) { return snprintf(name, size, "emulated device"), kSuccess; }
Status cuDeviceTotalMem_v2(size_t* bytes, int) { return answer(bytes, kMemory); }

Status cuDeviceGetAttribute(int* value, int attribute, int) {
  switch (attribute) {
    case 16: return answer(value, 2);  // Multiprocessors.
    case 75: return answer(value, 9);  // Compute capability.
    case 76: return answer(value, 0);
    default: return kInvalidValue;
  }
}

Status cuDevicePrimaryCtxRetain(int** handle, int) { return answer(handle, &context); }
Status cuCtxPushCurrent_v2(int* handle) { return handle == &context ? (context_depth++, kSuccess) : kInvalidContext; }
Status cuCtxPopCurrent_v2(int**) { return context_depth > 0 ? (context_depth--, kSuccess) : kInvalidContext; }

Status cuModuleLoadData(int** module, const char* image) {
  return guarded([&] { return memcmp(image, "\x50\xed\x55\xba", 4) ? kInvalidImage : answer(module, &context); });
}

Status cuModuleGetFunction(const Kernel** kernel, int*, const char* name) {
  return guarded([&] { return (*kernel = find_kernel(name)) ? kSuccess : kNotFound; });
}

Status cuFuncGetAttribute(int* value, int attribute, const Kernel* kernel) {
  return guarded([&] { return attribute == 0 ? answer(value, kernel->threads) : kInvalidValue; });
}

Status cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const Kernel* kernel, int, size_t) {
  return guarded([&] { return answer(blocks, kernel->blocks); });
}

Status cuMemGetInfo_v2(size_t* free, size_t* total) {
  return guarded([&] { return *total = kMemory, answer(free, kMemory - std::min(device.bytes(), kMemory)); });
}

Status cuMemAlloc_v2(char** start, size_t size) { return allocate(device, start, size); }
Status cuMemHostAlloc(char** start, size_t size, unsigned) { return allocate(pinned, start, size); }

Status cuMemFree_v2(char* start) {
  return guarded([&] { return device.free(start) ? kSuccess : kInvalidValue; });
}

Status cuMemFreeHost(char* start) {
  return guarded([&] { return pinned.free(start) ? kSuccess : kInvalidValue; });
}

Status cuStreamCreateWithPriority(Stream** stream, unsigned, int) {
  return guarded([&] { return streams++, answer(stream, new Stream); });
}

Status cuStreamDestroy_v2(Stream* stream) {
  return guarded([&] { return streams--, delete stream, kSuccess; });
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

Status cuMemcpyHtoDAsync_v2(char* to, char* from, size_t size, Stream* stream) {
  return copy(device, to, pinned, from, size, stream);
}

Status cuMemcpyDtoHAsync_v2(char* to, char* from, size_t size, Stream* stream) {
  return copy(pinned, to, device, from, size, stream);
}

Status cuMemsetD8Async(char* to, unsigned char byte, size_t size, Stream* stream) {
  return enqueue(stream, [=] { return device.holds(to, size) ? (memset(to, byte, size), kSuccess) : kInvalidValue; });
}

// extra is {1, arguments, 2, &size, 0}.
Status cuLaunchKernel(const Kernel* kernel, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                      unsigned, Stream* stream, void**, char** extra) {
  const size_t size = *reinterpret_cast<size_t*>(extra[3]);
  if (blocks == 0 || int(threads) != kernel->threads || size != kernel->argument_bytes) return kInvalidValue;
  return enqueue(stream, [=, arguments = std::vector<char>(extra[1], extra[1] + size)] {
    return run_grid(*kernel, arguments.data(), blocks, threads) ? kSuccess : kLaunchFailed;
  });
}

// Makes the n-th call from now that needs a context fail, or none for 0. Returns what was left of
// the previous count.
long emulator_fail_call(long n) {
  std::lock_guard<std::mutex> guard(lock);
  std::swap(n, calls_until_failure);
  return n;
}

// Counts the allocations and streams that exist.
long emulator_live_objects() {
  std::lock_guard<std::mutex> guard(lock);
  return device.live() + pinned.live() + streams;
}

// Counts the allocations that were freed with anything but zeros in them.
long emulator_unwiped_frees() {
  std::lock_guard<std::mutex> guard(lock);
  return device.unwiped_frees + pinned.unwiped_frees;
}
}
#pragma GCC visibility pop
