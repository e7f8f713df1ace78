/* The options of the tools that time interrupts. */
#pragma vtrace option -d --dist flag "A histogram for each, not totals"
#pragma vtrace option -N --nanoseconds flag "Nanoseconds, not microseconds"
#pragma vtrace option -c --cpu=CPU cpu "Only this CPU; -1 is any"
#pragma vtrace import "timestamped_interval.pb"
#pragma vtrace import "duration.pb"

/*
 * Without these tracepoints, the timer's and other CPUs' interrupts go through ordinary handlers,
 * as devices' do.
 */
#pragma vtrace optional irq_vectors

enum { UNIT = $nanoseconds ? NANOSECONDS : MICROSECONDS };
