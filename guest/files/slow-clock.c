// Preloaded into QEMU, this makes the guest's time pass $SLOWDOWN times more slowly than the host's.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

static const long long NANOS = 1000000000;
static int (*real_clock_gettime)(clockid_t, struct timespec *);
static int (*real_ppoll)(struct pollfd *, nfds_t, const struct timespec *, const sigset_t *);

static int slowdown(void) {
  static int factor;
  if (!factor) factor = atoi(getenv("SLOWDOWN"));
  return factor;
}

static long long nanos_of(const struct timespec *time) { return time->tv_sec * NANOS + time->tv_nsec; }
static struct timespec time_of(long long nanos) { return (struct timespec){nanos / NANOS, nanos % NANOS}; }

int clock_gettime(clockid_t clock, struct timespec *time) {
  if (!real_clock_gettime) real_clock_gettime = dlsym(RTLD_NEXT, "clock_gettime");
  int result = real_clock_gettime(clock, time);
  if (result == 0 && clock == CLOCK_MONOTONIC) *time = time_of(nanos_of(time) / slowdown());
  return result;
}

int ppoll(struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *mask) {
  if (!real_ppoll) real_ppoll = dlsym(RTLD_NEXT, "ppoll");
  struct timespec longer = time_of(timeout ? nanos_of(timeout) * slowdown() : 0);
  return real_ppoll(files, count, timeout ? &longer : NULL, mask);
}
