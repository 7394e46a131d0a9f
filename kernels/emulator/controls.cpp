// The tests' controls of the emulated driver. Package internal/testenv describes them.
#include "emulator/state.hpp"

using namespace emulator;

#pragma GCC visibility push(default)
extern "C" {

long emulator_fail_call(long n, long status) {
  std::lock_guard<std::mutex> guard(lock);
  planned_failure = Status(status);
  std::swap(n, calls_until_failure);
  return n;
}

void emulator_skip_kernels(bool skip) {
  std::lock_guard<std::mutex> guard(lock);
  skip_kernels = skip;
}

void emulator_set_fatal(long device, long status) {
  std::lock_guard<std::mutex> guard(lock);
  devices[device].fatal = Status(status);
}

void emulator_set_memory(long device, long bytes) {
  std::lock_guard<std::mutex> guard(lock);
  devices[device].memory = bytes ? bytes : kMemory;
}

void emulator_set_pinnable(long bytes) {
  std::lock_guard<std::mutex> guard(lock);
  pinnable = bytes < 0 ? kMemory : bytes;
}

bool emulator_flip_bit(long device, long allocation, long word) {
  std::lock_guard<std::mutex> guard(lock);
  return devices[device].heap.flip_bit(allocation, word);
}

long emulator_used_bytes(long device) {
  std::lock_guard<std::mutex> guard(lock);
  return devices[device].heap.bytes();
}

long emulator_peak_bytes(long device) {
  std::lock_guard<std::mutex> guard(lock);
  return devices[device].heap.take_peak();
}

long emulator_launches(long device) {
  std::lock_guard<std::mutex> guard(lock);
  return devices[device].launches;
}

long emulator_sleeps() {
  std::lock_guard<std::mutex> guard(lock);
  return sleeps;
}

long emulator_live_objects() {
  std::lock_guard<std::mutex> guard(lock);
  long count = pinned.live() + streams + events;
  for (const Device& d : devices) count += d.heap.live();
  return count;
}

long emulator_unwiped_frees() {
  std::lock_guard<std::mutex> guard(lock);
  long count = pinned.unwiped_frees;
  for (const Device& d : devices) count += d.heap.unwiped_frees;
  return count;
}

bool emulator_pinned_memory_has(const char* bytes, long size) {
  std::lock_guard<std::mutex> guard(lock);
  return pinned.contains(bytes, size);
}
}
#pragma GCC visibility pop
