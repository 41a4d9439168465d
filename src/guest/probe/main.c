/* Only for Linux, where the probe is a program of its own. */
#include "guest/probe/child.h"

int main(int argc, char **argv)
{
    return probe_child(argc, argv);
}
