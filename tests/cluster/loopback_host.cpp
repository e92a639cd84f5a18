// Slurm's daemons can be told to listen only on their own host's address. This module makes that the loopback address.

#include <cstdio>

extern "C" int gethostname(char* name, std::size_t length) {
    std::snprintf(name, length, "localhost");
    return 0;
}
