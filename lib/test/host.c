// What a host program may do around the library: fork, set its environment, and handle or wait for signals.
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static void in_child(void (*body)(void)) {
  pid_t child = fork();
  if (child == 0) {
    body();
    _exit(0);
  }
  int status;
  CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void sees_the_environment_of_its_first_call(void) {
  void* prover;
  CHECK(setenv("GNITRO_BACKEND", "abacus", 1) == 0);
  FAILS(groth16_prover_create_zkey_file(&prover, "circuit.zkey", ERROR), PROVER_ERROR, "abacus");
}

static void is_refused(void) {
  void* prover;
  FAILS(groth16_prover_create_zkey_file(&prover, "circuit.zkey", ERROR), PROVER_ERROR, "forked");
  FAILS(groth16_verify("", "", "", ERROR), VERIFIER_ERROR, "forked");
}

static volatile sig_atomic_t handled;

// It takes more stack than a goroutine starts with.
static void handler(int number) {
  volatile char frame[12 << 10];
  for (size_t i = 0; i < sizeof frame; i++) frame[i] = number;
  handled = 1;
}

int main(void) {
  in_child(prove_and_verify);
  in_child(sees_the_environment_of_its_first_call);

  signal(SIGPIPE, SIG_IGN);
  signal(SIGURG, handler);
  prove_and_verify();
  CHECK(signal(SIGPIPE, SIG_IGN) == SIG_IGN);
  CHECK(!handled && raise(SIGURG) == 0 && handled);
  in_child(is_refused);

  // If a thread of Go's took this signal, it would end the process.
  sigset_t terminate;
  int number;
  CHECK(sigemptyset(&terminate) == 0 && sigaddset(&terminate, SIGTERM) == 0);
  CHECK(sigprocmask(SIG_BLOCK, &terminate, NULL) == 0 && kill(getpid(), SIGTERM) == 0);
  CHECK(sigwait(&terminate, &number) == 0 && number == SIGTERM);

  // A handler from after the first call interrupts proofs.
  signal(SIGALRM, handler);
  CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL) == 0);
  handled = 0;
  for (int i = 0; i < 5 || !handled; i++) prove_and_verify();
}
