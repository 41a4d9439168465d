/* The text of an .icd file. */
#ifndef BASE_ICD_H
#define BASE_ICD_H

#include "base/str.h"

struct icd_text {
    const char *written; /* the name that the loader tries to open */
    const char *meant;   /* the name that the author had in mind, or "" */
    const char *flaw;    /* why the two differ, quoting the file; NULL if it is sound */
};

/* Set `whole_file` for Khronos's loader, which reads the whole file as the name, less a final line
 * feed. ocl-icd reads only the first line. */
struct icd_text icd_parse(const unsigned char *data, size_t size, bool whole_file);

#endif
