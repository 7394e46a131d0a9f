// What the driver's entry points and the tests' controls share. All of it is under one lock.
#pragma once

#include <mutex>

#include "emulator/memory.hpp"

namespace emulator {

enum Status {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kNoDevice = 100,
  kInvalidDevice = 101,
  kInvalidImage = 200,
  kInvalidContext = 201,
  kInvalidHandle = 400,
  kNotFound = 500,
  kNotReady = 600,
  kIllegalAddress = 700,
  kLaunchFailed = 719,
};

constexpr int kDevices = 2;
constexpr size_t kMemory = size_t{8} << 30;

// A device is its own context and its own module.
struct Device {
  Heap heap;
  size_t memory = kMemory;
  Status fatal = kSuccess;  // Once it is set, every call in the context returns it.
  long launches = 0;
};

inline std::mutex lock;
inline Device devices[kDevices];
inline Heap pinned;
inline size_t pinnable = kMemory;
// Copies must use pinned memory, unless pinning has failed since the last time that there was no stream.
inline bool pinning_failed;
inline long streams, events, sleeps, calls_until_failure;
inline Status planned_failure;
inline bool skip_kernels;

}  // namespace emulator
