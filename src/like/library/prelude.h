/* The text that goes in front of each program's source, to hide what the profile lacks. None of it
 * comes from the profile. */
#ifndef LIKE_LIBRARY_PRELUDE_H
#define LIKE_LIBRARY_PRELUDE_H

#include "like/library/text.h"

#define PRELUDE_START "/* ocl-setup --like */\n"
#define PRELUDE_END "\n#line 1\n"
/* A name that the profile lacks gets this ending. Using it then fails the build, and a program that
 * defines the name itself still builds. */
#define LACKED "_is_not_on_this_GPU"
/* Macros that a build can be given. The first keeps the source's own tests of the language as they
 * are. The others each fail it. */
#define TRIAL_OF_LANGUAGE "OCL_SETUP_LANGUAGE"
#define LACKS_GENERIC "OCL_SETUP_LACKS_GENERIC"
#define LACKS_GLOBALS "OCL_SETUP_LACKS_GLOBALS"

void prelude_add(struct text *source, handle context);

#endif
