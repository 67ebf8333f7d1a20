/* What "make" writes for man and bash. Each function prints one file to standard output. */
#pragma once

#include "base/memory.h"

void print_program_page(struct arena *arena);
void print_configuration_page(struct arena *arena);
void print_meta_page(struct arena *arena);
void print_completion(struct arena *arena);
