/* Only for Linux, where the probe is a program of its own. */
#include "probe/child/child.h"

int main(int argc, char **argv)
{
    return probe_child(argc, argv);
}
