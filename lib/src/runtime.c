// Starts Go's runtime inside a host program that knows nothing of it.
//
// Left to itself, the runtime starts its threads when the library is loaded. They would take signals that the host
// means to wait for, and a host that forks workers after loading would leave those with no runtime. So
// scripts/build-lib takes Go's constructor out of the list that the loader runs, and the first call runs it.
#define _GNU_SOURCE
#include "runtime.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

// scripts/build-lib defines this.
extern void (*const go_constructor)(int argc, char** argv, char** environment);

static pthread_once_t once = PTHREAD_ONCE_INIT;
static _Atomic pid_t started_in;  // 0 before the first call.
static char** process_block;      // NULL where there was no memory for it.

// Go reads its arguments, its environment and the kernel's auxiliary vector from one array, laid out as on a new
// process's stack. The real one has the environment of the process's start, and some servers overwrite it. This
// returns one with today's environment, in which `setting` comes first and so prevails. It is never freed.
static char** new_process_block(const char* setting) {
  static const unsigned long auxiliary[] = {AT_PAGESZ, AT_HWCAP, AT_HWCAP2, AT_SECURE, AT_SYSINFO_EHDR};
  const size_t pairs = sizeof auxiliary / sizeof *auxiliary;
  size_t variables = 0;
  while (environ && environ[variables]) variables++;

  // The name and its NULL, the setting, the variables and their NULL, the pairs and a pair of zeros.
  char** block = calloc(2 + 1 + variables + 1 + 2 * pairs + 2, sizeof *block);
  if (!block) return NULL;
  block[0] = "libgnitro";
  char** next = block + 2;
  if (setting) *next++ = (char*)setting;
  for (size_t i = 0; i < variables; i++) {
    if ((*next = strdup(environ[i]))) next++;
  }
  next++;
  for (size_t i = 0; i < pairs; i++) {
    *next++ = (char*)auxiliary[i];
    *next++ = (char*)getauxval(auxiliary[i]);
  }
  return block;
}

static bool has_handler(const struct sigaction* action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void start_go(void) {
  started_in = getpid();

  // Go interrupts its own threads with SIGURG. A host that handles that signal, as any Go program does, keeps it.
  struct sigaction urgent, broken_pipe;
  sigaction(SIGURG, NULL, &urgent);
  sigaction(SIGPIPE, NULL, &broken_pipe);
  if (!(process_block = new_process_block(has_handler(&urgent) ? "GODEBUG=asyncpreemptoff=1" : NULL))) return;

  // Go's threads inherit this mask, so signals for the process go to the host's threads.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  go_constructor(1, process_block, process_block + 2);
  if (has_handler(&urgent)) sigaction(SIGURG, &urgent, NULL);
  sigaction(SIGPIPE, &broken_pipe, NULL);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

// During a call, the calling thread is on a stack of Go's that has no room for a signal handler. Go gives the thread a
// signal stack, and at its start moves the host's handlers there. This does the same for those installed since.
static void move_handlers_to_signal_stack(void) {
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && has_handler(&action) && !(action.sa_flags & SA_ONSTACK)) {
      action.sa_flags |= SA_ONSTACK;
      sigaction(number, &action, NULL);
    }
  }
}

static bool refuse(const char* reason, char* message, size_t capacity) {
  if (message && capacity) {
    size_t length = strnlen(reason, capacity - 1);
    memcpy(message, reason, length);
    message[length] = 0;
  }
  return false;
}

bool enter_go(char* message, size_t capacity) {
  // A child of fork has none of Go's threads, and a call would wait for them forever.
  if (started_in && started_in != getpid()) {
    return refuse("this process was forked after gnitro's first call: fork before that call, or exec", message,
                  capacity);
  }
  pthread_once(&once, start_go);
  if (!process_block) return refuse("there was no memory to start gnitro", message, capacity);
  move_handlers_to_signal_stack();
  return true;
}
