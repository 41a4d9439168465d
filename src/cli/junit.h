#ifndef CLI_JUNIT_H
#define CLI_JUNIT_H

#include "app/matrix.h"

/* JUnit XML, with a test case for each cell. */
const char *junit_text(const struct matrix *matrix);

#endif
