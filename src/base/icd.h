/* The text of an .icd file. */
#ifndef BASE_ICD_H
#define BASE_ICD_H

#include "base/str.h"

struct icd_text {
    const char *written; /* the name that the loader tries to open */
    const char *meant;   /* the name that the author had in mind, or "" */
    const char *flaw;    /* how they differ, with the file's bytes; or NULL */
};

/* Khronos's loader takes the whole file, less one line feed; ocl-icd takes the first line. */
struct icd_text icd_parse(const unsigned char *data, size_t size, bool whole_file);

#endif
