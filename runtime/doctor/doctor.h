/* --doctor: shows what this kernel and these privileges allow, and how to fix what is missing. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Prints the table. Returns whether vtrace can trace here, even if some features are missing. */
bool run_doctor(FILE *out);
