// Slurm's daemons can be told to listen only on their own host's address. With this, that is the loopback one.

#include <cstdio>

extern "C" int gethostname(char* name, std::size_t length) {
    std::snprintf(name, length, "localhost");
    return 0;
}
