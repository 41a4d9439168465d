/* Functions that a program looks up by name, and so calls past the dispatch table. */
#ifndef LIKE_LIBRARY_EXTENSIONS_H
#define LIKE_LIBRARY_EXTENSIONS_H

/* What the program gets, given the runtime's own function or NULL. */
void *extension_function(const char *name, void *function);

#endif
