// Fibers start with makecontext and then switch with _longjmp, which makes no system call. glibc's
// fortified _longjmp would refuse to change stacks.
#undef _FORTIFY_SOURCE

#include "emulator/grid.hpp"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <map>
#include <string>

namespace emulator {

Index threadIdx, blockIdx, blockDim;

namespace {

constexpr size_t kStackBytes = 256 << 10;
constexpr uint32_t kMaxThreads = 1024;

struct Barrier {
  uint32_t expected, arrived, generation;

  void release_if_complete() {
    if (arrived == expected) arrived = 0, generation++;
  }
};

struct Warp {
  Barrier barrier;
  uint32_t values[2][32];  // By generation, as a fast lane may write while a slow one still reads.
};

struct Pair {
  Barrier barrier;
  char* first;  // The value of the thread that came first.
};

struct Fiber {
  jmp_buf state;
  bool started, finished;
  const Barrier* awaited;
  uint32_t generation;
};

Fiber fibers[kMaxThreads];
Warp warps[kMaxThreads / 32];
Pair pairs[kMaxThreads / 2];
Barrier block;
jmp_buf scheduler;
const Kernel* kernel;
const void* arguments;

std::map<std::string, Kernel>& kernels() {
  static std::map<std::string, Kernel> registry;
  return registry;
}

__attribute__((noinline)) void yield() {
  if (!_setjmp(fibers[threadIdx.x].state)) _longjmp(scheduler, 1);
}

void fiber_main() {
  for (;;) {
    kernel->run(arguments);
    fibers[threadIdx.x].finished = true;
    block.expected--;
    block.release_if_complete();
    yield();
  }
}

__attribute__((noinline)) void resume(Fiber& fiber) {
  if (_setjmp(scheduler)) return;
  if (fiber.started) _longjmp(fiber.state, 1);
  fiber.started = true;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // Stacks whose tops all fell on the same cache sets would evict each other.
  context.uc_stack.ss_size = kStackBytes - (&fiber - fibers) % 128 * 576;
  makecontext(&context, fiber_main, 0);
  setcontext(&context);
}

void wait(Barrier& barrier) {
  Fiber& fiber = fibers[threadIdx.x];
  fiber.awaited = &barrier;
  fiber.generation = barrier.generation;
  barrier.arrived++;
  barrier.release_if_complete();
  yield();
}

// Blocks take turns at running their threads upwards and downwards, so that a missing barrier shows.
bool run_block(uint32_t threads, bool downwards) {
  block = {threads, 0, 0};
  for (uint32_t t = 0; t < threads; t++) {
    fibers[t].finished = false;
    fibers[t].awaited = nullptr;
    pairs[t / 2].barrier = {2, 0, 0};
    warps[t / 32].barrier = {32, 0, 0};
  }
  while (block.expected > 0) {
    bool progress = false;
    for (uint32_t i = 0; i < threads; i++) {
      threadIdx.x = downwards ? threads - 1 - i : i;
      Fiber& fiber = fibers[threadIdx.x];
      if (fiber.finished || (fiber.awaited && fiber.awaited->generation == fiber.generation)) continue;
      resume(fiber);
      progress = true;
    }
    if (!progress) return false;
  }
  return true;
}

sigjmp_buf escape;
volatile pthread_t runner;  // The thread that is in a kernel, or 0.
struct sigaction earlier;

// A kernel's bad access fails its launch. All others are for the Go runtime.
void on_fault(int signal, siginfo_t* info, void* context) {
  if (runner == pthread_self()) siglongjmp(escape, 1);
  earlier.sa_sigaction(signal, info, context);
}

__attribute__((constructor)) void catch_faults() {
  sigaction(SIGSEGV, nullptr, &earlier);
  struct sigaction own = earlier;
  own.sa_sigaction = on_fault;
  sigaction(SIGSEGV, &own, nullptr);
}

Outcome run_blocks(uint32_t blocks, uint32_t threads) {
  static bool downwards;
  const bool reversed = downwards;
  for (uint32_t b = 0; b < blocks; b++) {
    blockIdx.x = reversed ? blocks - 1 - b : b;
    if (!run_block(threads, downwards = !downwards)) return kDeadlock;
  }
  return kDone;
}

}  // namespace

void register_kernel(const char* name, const Kernel& k) { kernels()[name] = k; }

const Kernel* find_kernel(const char* name) {
  const auto found = kernels().find(name);
  return found == kernels().end() ? nullptr : &found->second;
}

Outcome run_grid(const Kernel& k, const void* a, uint32_t blocks, uint32_t threads) {
  kernel = &k;
  arguments = a;
  blockDim.x = threads;
  runner = pthread_self();
  volatile Outcome outcome = kFault;
  if (!sigsetjmp(escape, 1)) outcome = run_blocks(blocks, threads);
  runner = 0;
  if (outcome != kDone) {
    for (Fiber& fiber : fibers) fiber.started = false;
  }
  return outcome;
}

void wait_for_block() { wait(block); }

void swap_in_pair(void* value, size_t bytes) {
  Pair& pair = pairs[threadIdx.x / 2];
  char* mine = static_cast<char*>(value);
  if (pair.barrier.arrived == 0) {
    pair.first = mine;
    wait(pair.barrier);
  } else {  // The second runs on, which halves the switches.
    std::swap_ranges(mine, mine + bytes, pair.first);
    pair.barrier.arrived++;
    pair.barrier.release_if_complete();
  }
}

const uint32_t* exchange(uint32_t value) {
  Warp& warp = warps[threadIdx.x / 32];
  uint32_t* values = warp.values[warp.barrier.generation % 2];
  values[threadIdx.x % 32] = value;
  wait(warp.barrier);
  return values;
}

}  // namespace emulator
